"""A worker's dealings with one site: from the queue to the network, and on to the commit."""

import logging
import threading
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from math import inf
from typing import Any

import transaction
from transaction.interfaces import TransientError

from collective.feedfiller.errors import Postponed
from collective.feedfiller.queueing.desk import Desk
from collective.feedfiller.queueing.jobs import waits_for_an_editor
from collective.feedfiller.queueing.lease import Holder
from collective.feedfiller.queueing.tasks import Task, Write
from collective.feedfiller.remote import Unanswered
from collective.feedfiller.worker.network import Network
from collective.feedfiller.worker.scheduler import Scheduler
from collective.feedfiller.worker.traffic import pausing_for_readers
from collective.feedfiller.worker.writer import Writer

logger = logging.getLogger(__name__)

IDLE_SECONDS = 0.5
BUSY_SECONDS = 0.05
# While a batch is being written, more tasks are started this often.
TOP_UP_SECONDS = 0.25
# Results gather for this long, or until there are this many, to share a commit.
GATHER_SECONDS = 2.0
GATHER_WRITES = 30
# With no answer from any Celery worker for this long, the site reports that it is not well.
STALLED_SECONDS = 20


class Shift:
    def __init__(
        self, desk: Desk, network: Network, holder: Holder, stopping: threading.Event
    ) -> None:
        self.desk = desk
        self.network = network
        self.holder = holder
        self.stopping = stopping
        self.scheduler = Scheduler(desk)
        self.running: dict[Task, Future[list[Write]]] = {}
        self.writer = Writer()
        self.last_batch = self.last_top_up = 0.0
        self.unanswered_since = inf

    def step(self) -> float:
        """Do what can be done now, and say how long to wait before the next step."""
        self._collect()
        now = time.time()
        tasks = self._choose(now)
        woken = [job for job in self.desk.queue.done_waiting(now) if not waits_for_an_editor(job)]
        if not (tasks or woken or self.running or self.writer.pending or self.scheduler.resting):
            return IDLE_SECONDS
        if not self.desk.lease.claim(self.holder, now > self.unanswered_since + STALLED_SECONDS):
            self.drop_all()
            return IDLE_SECONDS
        for job in woken:
            self.desk.queue.add(job._replace(waiting=False))
        self._start(tasks)
        if self._worth_a_batch() and not self.desk.lease._p_changed:
            database = self.desk._p_jar.db()
            go_on = partial(self._go_on, now, database, database.lastTransaction())
            with pausing_for_readers(self.desk._p_jar, self.network.loop):
                self.writer.write_batch(go_on)
            self.last_batch = time.time()
            return 0
        transaction.commit()
        return BUSY_SECONDS if woken or self.running or self.writer.pending else IDLE_SECONDS

    def drop_all(self) -> None:
        """The queue still has the work."""
        for future in self.running.values():
            future.cancel()
        self.running, self.writer = {}, Writer()

    def _choose(self, queued_before: float) -> list[Task]:
        self.last_top_up = time.time()
        written = [task for task, _ in self.writer.uncommitted]
        return self.scheduler.choose(queued_before, self.running, self.writer.pending, written)

    def _go_on(self, began: float, database: Any, last_commit: bytes) -> bool:
        if not self.writer.pending and len(self.running) >= GATHER_WRITES:
            # Many results are on their way, and one commit for all is cheaper than several.
            wait(self.running.values(), TOP_UP_SECONDS, FIRST_COMPLETED)
        if time.time() > self.last_top_up + TOP_UP_SECONDS or not self.writer.pending:
            self._collect()
            # A job that this batch has queued may yet be undone with it.
            self._start(self._choose(queued_before=began))
        # Another's commit may conflict with this batch, or have brought urgent work.
        return database.lastTransaction() == last_commit and not self.stopping.is_set()

    def _start(self, tasks: list[Task]) -> None:
        for task in tasks:
            try:
                self.running[task] = self.network.start(task)
            except TransientError:
                raise
            except Exception as error:
                logger.exception("A task could not be started")
                self._give_up(task, error)

    def _collect(self) -> None:
        for task in [task for task, future in self.running.items() if future.done()]:
            future = self.running.pop(task)
            try:
                self._note_silence(task, future.exception())
                self.writer.add(task, future.result())
            except Postponed as fault:
                self.scheduler.postpone(task, fault)
            except Exception as error:
                logger.exception("A task failed")
                self._give_up(task, error)

    def _note_silence(self, task: Task, error: BaseException | None) -> None:
        if isinstance(error, Unanswered):
            self.unanswered_since = min(self.unanswered_since, time.time())
        elif task.host:
            self.unanswered_since = inf

    def _give_up(self, task: Task, error: Exception) -> None:
        self.writer.add(task, [Write(partial(task.give_up, error), task.give_up)])

    def _worth_a_batch(self) -> bool:
        pending = self.writer.pending
        gathered = time.time() > self.last_batch + GATHER_SECONDS or not self.running
        plenty = sum(map(len, pending.values())) >= GATHER_WRITES
        return bool(pending) and (gathered or plenty or any(task.awaited for task in pending))
