"""No folder and no host holds up the others."""

import pytest

from collective.feedfiller.queueing.desk import Desk
from collective.feedfiller.queueing.jobs import task_for
from collective.feedfiller.queueing.queue import SPARE_TIME, Job
from collective.feedfiller.worker.scheduler import JOBS_RUNNING, SPARE_IN_HAND, Scheduler


@pytest.fixture
def scheduler(portal):
    scheduler = Scheduler(Desk())
    scheduler.next_chores = float("inf")
    return scheduler


def queue(scheduler, lane, hosts, each=1, kind="fill"):
    for host in hosts:
        for number in range(each):
            scheduler.desk.queue.add(Job(f"{lane}/{host}-{number}", kind, lane, host, 0))


def hosts(count):
    return [f"host{number:03}" for number in range(count)]


def unwritten(count):
    return [task_for(Job(f"/big/done{n}", "fill", "/big", "", 0)) for n in range(count)]


def test_a_folder_starts_while_a_backlog_on_many_hosts_takes_all_the_room(scheduler):
    queue(scheduler, "/big", hosts(300))
    running = scheduler.choose(1, [], [], [])
    queue(scheduler, "/small", ["elsewhere"])
    # As after a conflict, which hands a whole batch back.
    started = scheduler.choose(1, running, unwritten(400), [])
    assert len(running) == JOBS_RUNNING
    assert [(task.lane, task.awaited) for task in started] == [("/small", True)]


@pytest.mark.parametrize("slow", [1, 25, 90])
def test_slow_hosts_leave_room_for_the_rest_of_their_folder(scheduler, slow):
    queue(scheduler, "/big", hosts(slow), each=10)
    running = scheduler.choose(1, [], [], [])
    running += scheduler.choose(1, running, [], [])
    queue(scheduler, "/big", ["quick"])
    assert [task.host for task in scheduler.choose(1, running, [], [])] == ["quick"]


def test_jobs_that_sleep_out_a_crawl_delay_leave_their_room_to_others(scheduler):
    queue(scheduler, "/big", hosts(JOBS_RUNNING + 20))
    running = scheduler.choose(1, [], [], [])
    assert not scheduler.choose(1, running, [], [])
    for task in running[:5]:
        task.wait.is_asleep = True
    assert len(scheduler.choose(1, running, [], [])) == 5


def test_each_host_has_a_turn_before_any_has_a_second(scheduler):
    queue(scheduler, "/big", hosts(250), each=3)
    served = [task.host for _ in range(3) for task in scheduler.choose(1, [], [], [])]
    assert served == hosts(250) + hosts(50)


def test_images_go_on_during_a_backlog_and_a_quiet_folders_go_first(scheduler):
    queue(scheduler, "/big", hosts(300))
    queue(scheduler, SPARE_TIME + "/big", [f"images.{host}" for host in hosts(300)], kind="images")
    queue(scheduler, SPARE_TIME + "/small", ["pictures"], kind="images")
    started = scheduler.choose(1, [], unwritten(100), [])
    images = [task for task in started if task.job.kind == "images"]
    assert [task.lane for task in images] == ["~/small", *["~/big"] * (SPARE_IN_HAND - 1)]
    assert not any(task.awaited for task in images)
    assert not scheduler.choose(1, started, unwritten(100), [])


def test_images_have_all_the_room_that_fills_leave(scheduler):
    queue(scheduler, "/big", ["pages"])
    queue(scheduler, SPARE_TIME + "/big", hosts(300), kind="images")
    assert len(scheduler.choose(1, [], [], [])) == JOBS_RUNNING


def test_images_do_not_crowd_a_backlog_that_waits_for_its_hosts(scheduler):
    queue(scheduler, "/big", hosts(10), each=10)
    queue(scheduler, SPARE_TIME + "/big", hosts(300), kind="images")
    started = scheduler.choose(1, [], [], [])
    assert sum(task.job.kind == "images" for task in started) == SPARE_IN_HAND
