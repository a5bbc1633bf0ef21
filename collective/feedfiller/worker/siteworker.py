"""Runs one site's queued jobs: starts their downloads and commits the results."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from math import inf

import transaction
from plone import api
from transaction.interfaces import TransientError
from zope.event import notify
from zope.globalrequest import getRequest
from ZPublisher.pubevents import PubSuccess

from collective.feedfiller.errors import Postponed
from collective.feedfiller.queueing.desk import Desk
from collective.feedfiller.queueing.jobs import waits_for_an_editor
from collective.feedfiller.queueing.lease import Holder
from collective.feedfiller.queueing.tasks import Task, Write
from collective.feedfiller.remote import Unanswered
from collective.feedfiller.worker import priority
from collective.feedfiller.worker.mailing import Mailer
from collective.feedfiller.worker.network import Network
from collective.feedfiller.worker.scheduler import Scheduler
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
# After so many batches in a row have been cut short or lost, the worker takes a turn of its own.
SETBACKS_BEFORE_A_TURN = 3
# In a turn it writes for the first time. Requests wait for the second at most, and get the third.
TURN_WRITING_SECONDS, TURN_SECONDS, BETWEEN_TURNS_SECONDS = 0.6, 3.0, 1.0
# A worker that is told to stop still sends mail for this long.
LAST_MAIL_SECONDS = 5


class SiteWorker:
    """The worker's state for one site. Its methods run in the worker's thread, in that site."""

    def __init__(
        self, desk: Desk, network: Network, holder: Holder, is_stopping: Callable[[], bool]
    ) -> None:
        self.desk = desk
        self.network = network
        self.holder = holder
        self.is_stopping = is_stopping
        self.database, self.site_path = desk._p_jar.db(), api.portal.get().getPhysicalPath()
        self.scheduler = Scheduler(desk)
        self.running: dict[Task, Future[list[Write]]] = {}
        self.writer = Writer(desk._p_jar)
        self.mailer = Mailer(self.database, self.site_path, holder)
        self.last_batch = self.last_top_up = self.last_turn = 0.0
        self.setbacks = 0
        self.unanswered_since = inf

    def step(self) -> float:
        """Do what can be done now, and return how long to wait before the next step."""
        desk, now, last_commit = self.desk, time.time(), self.database.lastTransaction()
        self._collect()
        tasks = self._choose(now)
        woken = [job for job in desk.queue.done_waiting(now) if not waits_for_an_editor(job)]
        is_busy = bool(woken or self.running or self.writer.pending)
        if not (tasks or is_busy or self.scheduler.resting or self._has_mail()):
            return IDLE_SECONDS
        if not desk.lease.claim(self.holder, now > self.unanswered_since + STALLED_SECONDS):
            self.drop_all()
            return IDLE_SECONDS
        self._start(tasks)
        if not desk.lease._p_changed:
            self.send_mail()
        if not desk.turns.is_held():
            desk._p_jar.readCurrent(desk.turns)  # A hold that is taken from now on undoes this.
            for job in woken:
                desk.queue.add(job._replace(waiting=False))
            if self._worth_a_batch() and not desk.lease._p_changed:
                self._write_batch(now, last_commit)
                return 0
        transaction.commit()
        return BUSY_SECONDS if tasks or is_busy or self._has_mail() else IDLE_SECONDS

    def send_mail(self) -> None:
        """Start the mailer, if mail is due and it is not running."""
        if self._has_mail() and not self.mailer.is_alive():
            self.mailer = Mailer(self.database, self.site_path, self.holder)
            self.mailer.start()

    def finish(self) -> None:
        """Send the last mail, and let another worker take over at once."""
        self.drop_all()
        self.send_mail()
        if self.mailer.is_alive():
            self.mailer.join(LAST_MAIL_SECONDS)
            self.mailer.is_stopping = True
            self.mailer.join(1)
        self.desk.lease.give_up(self.holder)

    def drop_all(self) -> None:
        """Forget the tasks that are under way. The queue still has the work."""
        for future in self.running.values():
            future.cancel()
        self.running, self.writer = {}, Writer(self.desk._p_jar)

    def _has_mail(self) -> bool:
        outbox = self.desk.outbox
        return outbox.delivery.next_try <= time.time() and any(outbox.waiting())

    def _write_batch(self, began: float, last_commit: bytes) -> None:
        turns = self.desk.turns
        if is_turn := turns.is_workers():
            turns.worker_until = 0.0  # It ends with this batch's commit.
        elif self.setbacks >= SETBACKS_BEFORE_A_TURN:
            if began > self.last_turn + BETWEEN_TURNS_SECONDS:
                turns.worker_until = time.time() + TURN_SECONDS
            transaction.commit()
            priority.give_way()
            time.sleep(BUSY_SECONDS)
            return
        self.setbacks += 1
        go_on = partial(self._go_on, began, None if is_turn else last_commit)
        self.writer.write_batch(go_on, TURN_WRITING_SECONDS if is_turn else None)
        self.last_batch = time.time()
        if is_turn:
            self.last_turn, self.setbacks = self.last_batch, SETBACKS_BEFORE_A_TURN - 1
        elif self.last_batch > began + TURN_WRITING_SECONDS or not self.writer.pending:
            self.setbacks = 0
        notify(PubSuccess(getRequest()))  # Add-ons act on this after a commit, as to purge caches.

    def _go_on(self, began: float, last_commit: bytes | None) -> bool:
        if last_commit and not self.writer.pending and len(self.running) >= GATHER_WRITES:
            # Many results are on their way, and one commit for all is cheaper than several.
            wait(self.running.values(), TOP_UP_SECONDS, FIRST_COMPLETED)
        if time.time() > self.last_top_up + TOP_UP_SECONDS or not self.writer.pending:
            self._collect()
            # A job that this batch has queued may yet be undone with it.
            self._start(self._choose(queued_before=began))
        # Another's commit may conflict with this batch, or have brought urgent work.
        is_alone = self.database.lastTransaction() in (last_commit, self.mailer.last_commit)
        return (is_alone or last_commit is None) and not self.is_stopping()

    def _choose(self, queued_before: float) -> list[Task]:
        self.last_top_up = time.time()
        written = [task for task, _ in self.writer.uncommitted]
        return self.scheduler.choose(queued_before, self.running, self.writer.pending, written)

    def _start(self, tasks: list[Task]) -> None:
        for task in tasks:
            try:
                self.running[task] = self.network.start(task)
            except TransientError:
                raise
            except Exception as error:
                logger.exception("A task could not be started")
                self.writer.add(task, task.writes_after(error))

    def _collect(self) -> None:
        # Python shuts down its thread pools first as it exits, and that is no task's fault.
        done = [task for task, future in self.running.items() if future.done()]
        for task in () if self.is_stopping() else done:
            future = self.running.pop(task)
            try:
                self._note_silence(task, future.exception())
                self.writer.add(task, future.result())
            except Postponed as fault:
                self.writer.add(task, self.scheduler.postpone(task, fault))
            except Exception as error:
                logger.exception("A task failed")
                self.writer.add(task, task.writes_after(error))

    def _note_silence(self, task: Task, error: BaseException | None) -> None:
        if isinstance(error, Unanswered):
            self.unanswered_since = min(self.unanswered_since, time.time())
        elif task.host:
            self.unanswered_since = inf

    def _worth_a_batch(self) -> bool:
        pending = self.writer.pending
        gathered = time.time() > self.last_batch + GATHER_SECONDS or not self.running
        plenty = sum(map(len, pending.values())) >= GATHER_WRITES
        return bool(pending) and (gathered or plenty or any(task.awaited for task in pending))
