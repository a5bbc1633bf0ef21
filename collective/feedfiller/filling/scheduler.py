"""Choosing what to start next, so that no folder and no host holds up the others."""

import time
from collections import Counter, deque
from collections.abc import Collection, Hashable, Iterator
from itertools import chain, islice

from zope.component import getAllUtilitiesRegisteredFor

from collective.feedfiller.errors import Postponed
from collective.feedfiller.filling.tasks.polls import PollTask
from collective.feedfiller.queueing.desk import Desk
from collective.feedfiller.queueing.interfaces import IChore
from collective.feedfiller.queueing.jobs import JobTask, task_for
from collective.feedfiller.queueing.queue import SPARE_TIME, URGENT, Job
from collective.feedfiller.queueing.tasks import Task

# How many tasks may wait for the network at once, and how many with those that wait for the
# writer. This bounds memory, and how long new work waits for its turn.
POLLS_RUNNING, POLLS_IN_HAND = 30, 50
JOBS_RUNNING, JOBS_IN_HAND = 100, 130
# Urgent jobs have room of their own, and so has the first job of each folder.
URGENT_IN_HAND = 30
FIRST_JOBS = 20
# A folder with no more in hand than this does not wait behind another's backlog.
QUIET_LANE = 5
# More than a host may be sent at once, so that its next request is always at hand.
RUNNING_ON_A_HOST = 4
CHORE_SECONDS = 60


class Scheduler:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.next_chores = 0.0
        # Hosts, and the keys of single tasks, with the time at which they may go on.
        self.resting: dict[Hashable, float] = {}
        self._taken: set[Hashable] = set()
        self._hosts: Counter[Hashable] = Counter()

    def postpone(self, task: Task, fault: Postponed) -> None:
        """Where a link only passes through its host, that host's other links go on."""
        whole_host = task.host and fault.host in ("", task.host)
        self.resting[task.host if whole_host else task.key] = time.time() + fault.wait

    def choose(
        self,
        queued_before: float,
        running: Collection[Task],
        unwritten: Collection[Task],
        uncommitted: Collection[Task],
    ) -> list[Task]:
        in_hand = [*running, *unwritten]
        self.resting = {name: end for name, end in self.resting.items() if end > time.time()}
        self._taken = {task.key for task in [*in_hand, *uncommitted]} | self.resting.keys()
        self._hosts = Counter(task.host for task in running if task.host)
        self._hosts.update(dict.fromkeys(self.resting, JOBS_IN_HAND))

        def room(kind: type, most_running: int, most_in_hand: int) -> int:
            busy, held = (sum(isinstance(t, kind) for t in tasks) for tasks in (running, in_hand))
            return max(min(most_running - busy, most_in_hand - held), 0)

        lanes = Counter(task.lane for task in in_hand)
        urgent = self._ready(URGENT, queued_before)
        jobs = self._jobs(queued_before, lanes)
        if all(task.lane == SPARE_TIME for task in unwritten):
            jobs = chain(jobs, self._ready(SPARE_TIME, queued_before))
        usual = room(JobTask, JOBS_RUNNING, JOBS_IN_HAND)
        most = usual + max(FIRST_JOBS - sum(task.awaited for task in in_hand), 0)
        tasks = [
            *islice(self._polls(queued_before), room(PollTask, POLLS_RUNNING, POLLS_IN_HAND)),
            *map(task_for, islice(urgent, max(URGENT_IN_HAND - lanes[URGENT], 0))),
            *map(task_for, _then_only_firsts(islice(jobs, most), usual, set(lanes))),
            *self._chores(),
        ]
        lanes.update(task.lane for task in tasks)
        has_backlog = len(in_hand) > JOBS_IN_HAND / 2
        for task in tasks:
            is_quiet = task.lane != SPARE_TIME and lanes[task.lane] <= QUIET_LANE
            task.awaited = task.lane == URGENT or (has_backlog and is_quiet)
        return tasks

    def _polls(self, now: float) -> Iterator[Task]:
        due = [feed for feed in self.desk.subscriptions if feed.next_poll <= now]
        for task in map(PollTask, sorted(due, key=lambda feed: feed.next_poll)):
            if task.key not in self._taken and self._hosts[task.host] < RUNNING_ON_A_HOST:
                self._hosts[task.host] += 1
                yield task

    def _jobs(self, queued_before: float, in_hand: Counter[str]) -> Iterator[Job]:
        """Lanes take turns. The one with the least in hand goes first."""
        lanes = [lane for lane in self.desk.queue.lanes() if lane not in (URGENT, SPARE_TIME)]
        lanes.sort(key=in_hand.__getitem__)
        turns = deque(self._ready(lane, queued_before) for lane in lanes)
        while turns:
            if job := next(turns[0], None):
                yield job
                turns.rotate(-1)
            else:
                turns.popleft()

    def _ready(self, lane: str, queued_before: float) -> Iterator[Job]:
        queue, most = self.desk.queue, RUNNING_ON_A_HOST + (lane == URGENT)
        for host in queue.hosts(lane):
            for job in queue.line(lane, host):
                if self._hosts[host] >= most or job.due > queued_before:
                    break
                if job.key not in self._taken:
                    # Work that needs no network has no host to spare.
                    self._hosts[host] += bool(host)
                    yield job

    def _chores(self) -> list[Task]:
        if time.time() < self.next_chores:
            return []
        self.next_chores = time.time() + CHORE_SECONDS
        chores = getAllUtilitiesRegisteredFor(IChore)
        return [task for due in chores for task in due() if task.key not in self._taken]


def _then_only_firsts(jobs: Iterator[Job], usual: int, busy_lanes: set[str]) -> Iterator[Job]:
    for number, job in enumerate(jobs):
        if number >= usual and job.lane in busy_lanes:
            return
        busy_lanes.add(job.lane)
        yield job
