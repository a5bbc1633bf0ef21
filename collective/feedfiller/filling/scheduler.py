"""Choosing what to start next, so that no folder and no host holds up the others."""

import time
from collections import Counter, deque
from collections.abc import Collection, Iterator
from itertools import islice

from zope.component import getAllUtilitiesRegisteredFor

from collective.feedfiller.filling.desk import Desk
from collective.feedfiller.filling.queue import Job, Queue
from collective.feedfiller.filling.tasks.base import Task
from collective.feedfiller.filling.tasks.interfaces import IChore
from collective.feedfiller.filling.tasks.jobs import task_for
from collective.feedfiller.filling.tasks.polls import PollTask

# How many tasks may wait for the network at once. A host gets more than it may be sent, so that
# it has its next request while the writer is busy.
RUNNING_POLLS = 30
RUNNING_JOBS = 100
RUNNING_ON_A_HOST = 6
# With those that wait for the writer. This bounds memory.
POLLS_IN_HAND = 50
JOBS_IN_HAND = 300
CHORE_SECONDS = 60


class Scheduler:
    def __init__(self) -> None:
        self.next_chores = 0.0
        self.resting: dict[str, float] = {}

    def rest(self, host: str, seconds: float) -> None:
        self.resting[host] = time.time() + seconds

    def choose(self, desk: Desk, running: Collection[Task], done: Collection[Task]) -> list[Task]:
        in_hand = [*running, *done]
        keys = {task.key for task in in_hand}
        hosts = Counter(task.host for task in running)
        self.resting = {host: end for host, end in self.resting.items() if end > time.time()}
        hosts.update(dict.fromkeys(self.resting, RUNNING_ON_A_HOST))
        polls_running = sum(isinstance(task, PollTask) for task in running)
        polls = sum(isinstance(task, PollTask) for task in in_hand)
        poll_room = min(RUNNING_POLLS - polls_running, POLLS_IN_HAND - polls)
        job_room = min(
            RUNNING_JOBS - (len(running) - polls_running), JOBS_IN_HAND - (len(in_hand) - polls)
        )
        lanes = Counter(task.lane for task in in_hand)
        return [
            *islice(_polls(desk, keys, hosts), max(poll_room, 0)),
            *map(task_for, islice(_jobs(desk.queue, keys, lanes, hosts), max(job_room, 0))),
            *self._chores(keys),
        ]

    def _chores(self, keys: set) -> list[Task]:
        if time.time() < self.next_chores:
            return []
        self.next_chores = time.time() + CHORE_SECONDS
        chores = getAllUtilitiesRegisteredFor(IChore)
        return [task for due in chores for task in due() if task.key not in keys]


def _polls(desk: Desk, keys: set, hosts: Counter[str]) -> Iterator[Task]:
    now = time.time()
    due = [feed for feed in desk.subscriptions if feed.next_poll <= now and feed not in keys]
    for task in map(PollTask, sorted(due, key=lambda feed: feed.next_poll)):
        if hosts[task.host] < RUNNING_ON_A_HOST:
            hosts[task.host] += 1
            yield task


def _jobs(queue: Queue, keys: set, lanes: Counter[str], hosts: Counter[str]) -> Iterator[Job]:
    """Lanes take turns, and the one with the least in hand goes first."""

    def ready(lane: str) -> Iterator[Job]:
        for host in queue.hosts(lane):
            for job in queue.line(lane, host):
                if hosts[host] >= RUNNING_ON_A_HOST:
                    break
                if job.key not in keys:
                    hosts[host] += 1
                    yield job

    turns = deque(ready(lane) for lane in sorted(queue.lanes(), key=lanes.__getitem__))
    while turns:
        if job := next(turns[0], None):
            yield job
            turns.rotate(-1)
        else:
            turns.popleft()
