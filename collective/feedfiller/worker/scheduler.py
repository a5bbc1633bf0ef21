"""Choosing what to start next, so that no folder and no host holds up the others."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from zope.component import getAllUtilitiesRegisteredFor

from collective.feedfiller.errors import Postponed
from collective.feedfiller.queueing.desk import Desk
from collective.feedfiller.queueing.interfaces import IChore
from collective.feedfiller.queueing.jobs import JobTask, task_for
from collective.feedfiller.queueing.pauses import Pause, Traffic
from collective.feedfiller.queueing.queue import SPARE_TIME, URGENT, Job, is_spare
from collective.feedfiller.queueing.tasks import Task, Write
from collective.feedfiller.worker.tasks.arrivals import AdmitTask, arriving_jobs
from collective.feedfiller.worker.tasks.polls import PollTask

# How many tasks may wait for the network at once, and how many with those that wait for the
# writer. This bounds memory, and how long new work waits for its turn.
POLLS_RUNNING, POLLS_IN_HAND = 30, 50
JOBS_RUNNING, JOBS_IN_HAND = 100, 130
# A poll that takes longer than this holds only a connection, so it leaves its room to another.
SLOW_POLL_SECONDS, SLOW_POLLS = 2, 300
# So many jobs that sleep out a Crawl-delay between two of their requests leave theirs too.
SLEEPING_JOBS = 300
# A pause that is longer than this is stored, and shown to people.
LONG_PAUSE_SECONDS = 15
# Urgent jobs have room of their own, and so has the first job of each folder.
URGENT_IN_HAND = 30
FIRST_JOBS = 20
# Images get this much room during a backlog, and all that is left once little else is in hand.
SPARE_IN_HAND, CALM_IN_HAND = 2, 10
# A folder with no more in hand than this does not wait behind another's backlog.
QUIET_LANE = 5
# More than a host may be sent at once, so that its next request is always at hand.
RUNNING_ON_A_HOST = 4
# With so many running, a lane starts only one job on each host. Slow hosts would fill the room.
CROWD = JOBS_RUNNING // 2
CHORE_SECONDS = 60
# While the worker has time to spare, no new entry waits longer than this for its page.
ARRIVAL_SECONDS = 30
# Overdue arrivals are looked for this often, and so many of them become items at a time.
ADMIT_SECONDS, ADMITTED_AT_ONCE = 1, 100

Work = TypeVar("Work")


class Scheduler:
    """Chooses from a site's feeds, jobs and chores."""

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.next_chores = self.next_admission = 0.0
        # Each host and traffic, and the keys of single tasks, with the time when they may go on.
        self.resting: dict[Hashable, float] = {}
        self._taken: set[Hashable] = set()
        self._hosts: Counter[Hashable] = Counter()
        # The lane and host of each task that is running or has been chosen.
        self._lines: Counter[tuple[str, str]] = Counter()
        # For each lane, the host whose turn it was last.
        self._last_hosts: dict[str, str] = {}

    def postpone(self, task: Task, fault: Postponed) -> list[Write]:
        """Start nothing like this task until its wait is over. Return what is to be stored."""
        # Where a link only passes through its host, that host's other links go on.
        is_whole_host = task.host and fault.host in ("", task.host)
        pause = Pause(fault.host, task.traffic, time.time() + fault.wait, str(fault))
        key = (task.host, task.traffic) if is_whole_host else task.key
        self.resting[key] = pause.end
        if not fault.host or fault.wait <= LONG_PAUSE_SECONDS:
            return []
        if is_whole_host:  # The stored pause takes over, and the worker can be idle meanwhile.
            self.resting[key] = time.time() + LONG_PAUSE_SECONDS
        return [Write(lambda: self.desk.pauses.add(pause), lambda error: None)]

    def choose(
        self,
        queued_before: float,
        running: Collection[Task],
        unwritten: Collection[Task],
        uncommitted: Collection[Task],
    ) -> list[Task]:
        """Return the tasks to start now, given those that are at each stage of their way."""
        in_hand = [*running, *unwritten]
        self.resting = {name: end for name, end in self.resting.items() if end > time.time()}
        self._taken = {task.key for task in [*in_hand, *uncommitted]}
        self._taken |= self.resting.keys() | self.desk.pauses.current().keys()
        self._hosts = Counter(task.host for task in running if task.host)
        self._lines = Counter((task.lane, task.host) for task in running)

        lanes = Counter(task.lane for task in in_hand)
        polls = self._polls(queued_before, running, in_hand)
        urgent = self._ready(URGENT, queued_before)
        jobs = list(islice(urgent, max(URGENT_IN_HAND - lanes[URGENT], 0)))

        busy, held = (sum(isinstance(t, JobTask) for t in tasks) for tasks in (running, in_hand))
        asleep = min(sum(task.wait.is_asleep for task in running), SLEEPING_JOBS)
        usual = max(asleep + min(JOBS_RUNNING - busy, JOBS_IN_HAND - held), 0)
        most = usual + max(FIRST_JOBS - sum(task.awaited for task in in_hand), 0)
        fills = islice(self._jobs(queued_before, lanes, spare=False), most)
        jobs += _then_only_firsts(fills, usual, set(lanes))

        spare = sum(is_spare(task.lane) for task in in_hand)
        is_calm = len(in_hand) - spare + len(jobs) <= CALM_IN_HAND
        left = usual - len(jobs) if is_calm and all(is_spare(t.lane) for t in unwritten) else 0
        images = self._jobs(queued_before, lanes, spare=True)
        jobs += islice(images, max(left, SPARE_IN_HAND - spare, 0))

        self._last_hosts |= {job.lane: job.host for job in jobs}
        tasks = [*polls, *map(task_for, jobs), *self._chores()]
        tasks += self._admissions(queued_before, running, unwritten, jobs)
        lanes.update(task.lane for task in tasks)
        has_backlog = len(in_hand) > JOBS_IN_HAND / 2
        for task in tasks:
            is_quiet = not is_spare(task.lane) and lanes[task.lane] <= QUIET_LANE
            task.awaited = task.lane == URGENT or (has_backlog and is_quiet)
        return tasks

    def _polls(self, now: float, running: Collection[Task], in_hand: list[Task]) -> list[Task]:
        """Folders take turns, and a new folder's first poll has room of its own."""
        polls = [task for task in in_hand if isinstance(task, PollTask)]
        under_way = [task for task in polls if task in running]
        slow = min(sum(now > task.started + SLOW_POLL_SECONDS for task in under_way), SLOW_POLLS)
        room = slow + min(POLLS_RUNNING - len(under_way), POLLS_IN_HAND - len(polls))
        lanes, due = Counter(task.lane for task in polls), defaultdict(list)
        for feed in self.desk.subscriptions:
            if feed.next_poll <= now and feed not in self._taken:
                due[feed.path].append(feed)
        chosen: list[Task] = []
        for feed in _in_turns(
            iter(sorted(due[path], key=lambda feed: feed.next_poll))
            for path in sorted(due, key=lanes.__getitem__)
        ):
            if len(chosen) < room or not (feed.polled or lanes[feed.path]):
                task = PollTask(feed)
                is_paused = (task.host, task.traffic) in self._taken
                if not is_paused and self._hosts[task.host] < RUNNING_ON_A_HOST:
                    self._hosts[task.host] += 1
                    lanes[feed.path] += 1
                    chosen.append(task)
        return chosen

    def _jobs(self, queued_before: float, in_hand: Counter[str], spare: bool) -> Iterator[Job]:
        """Folders take turns. The one with the least in hand goes first."""
        lanes = [n for n in self.desk.queue.lanes() if n != URGENT and is_spare(n) == spare]
        lanes.sort(key=lambda lane: (in_hand[lane.removeprefix(SPARE_TIME)], in_hand[lane]))
        yield from _in_turns(self._ready(lane, queued_before) for lane in lanes)

    def _ready(self, lane: str, queued_before: float) -> Iterator[Job]:
        """A lane's hosts take turns too."""
        hosts = self.desk.queue.hosts(lane, last=self._last_hosts.get(lane))
        return _in_turns(self._line(lane, host, queued_before) for host in hosts)

    def _line(self, lane: str, host: str, queued_before: float) -> Iterator[Job]:
        for job in self.desk.queue.line(lane, host):
            if job.due > queued_before or not self._has_room(lane, host):
                return
            if (host, Traffic.of(job)) in self._taken:
                if is_spare(lane) or (host, Traffic.ARTICLES) in self._taken:
                    return
            elif job.key not in self._taken:
                self._hosts[host] += bool(host)
                self._lines[lane, host] += 1
                yield job

    def _has_room(self, lane: str, host: str) -> bool:
        if not host:  # Work that needs no network has no host to spare.
            return True
        if lane == URGENT:
            return self._hosts[host] <= RUNNING_ON_A_HOST
        is_crowding = self._lines[lane, host] and self._lines.total() >= CROWD
        return self._hosts[host] < RUNNING_ON_A_HOST and not is_crowding

    def _admissions(
        self, now: float, running: Collection[Task], unwritten: Collection[Task], chosen: list[Job]
    ) -> list[Task]:
        """Show the arrivals of slow and paused hosts. In a backlog, the others wait their turn."""
        if time.time() < self.next_admission or AdmitTask.key in self._taken:
            return []
        self.next_admission = time.time() + ADMIT_SECONDS
        slow = {task.host for task in running if task.wait.is_long}
        brisk = sum(not task.wait.is_long for task in running)
        is_calm = len(unwritten) <= CALM_IN_HAND and brisk < CROWD
        under_way = {task.key for task in (*running, *unwritten)} | {job.key for job in chosen}

        def is_slow(host: str) -> bool:
            return host in slow or (host, Traffic.ARTICLES) in self._taken

        def is_overdue(job: Job) -> bool:
            is_old = job.due < now - ARRIVAL_SECONDS and job.key not in under_way
            return is_old or is_slow(job.host) or job.key in self.resting

        lines = arriving_jobs(self.desk.queue, lambda host: is_calm or is_slow(host))
        overdue = _in_turns(filter(is_overdue, line) for line in lines)
        paths = [job.path for job in islice(overdue, ADMITTED_AT_ONCE)]
        return [AdmitTask(paths)] if paths else []

    def _chores(self) -> list[Task]:
        if time.time() < self.next_chores:
            return []
        self.next_chores = time.time() + CHORE_SECONDS
        chores = getAllUtilitiesRegisteredFor(IChore)
        return [task for due in chores for task in due() if task.key not in self._taken]


def _in_turns(lines: Iterable[Iterator[Work]]) -> Iterator[Work]:
    """One job of each line, then a second of each. A line is not opened before its turn."""
    while True:
        going_on = []
        for line in lines:
            if (job := next(line, None)) is not None:
                going_on.append(line)
                yield job
        if not (lines := going_on):
            return


def _then_only_firsts(jobs: Iterator[Job], usual: int, busy_lanes: set[str]) -> Iterator[Job]:
    for number, job in enumerate(jobs):
        if number >= usual and job.lane in busy_lanes:
            return
        busy_lanes.add(job.lane)
        yield job
