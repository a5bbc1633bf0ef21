"""The thread that polls, fills and writes for every site in a database."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

import transaction
from Acquisition import aq_base
from transaction.interfaces import TransientError
from ZODB.POSException import ConflictError

from collective.feedfiller.filling.desk import Desk, desks_in
from collective.feedfiller.filling.lease import Holder
from collective.feedfiller.filling.network import Network
from collective.feedfiller.filling.scheduler import Scheduler
from collective.feedfiller.filling.session import inside
from collective.feedfiller.filling.tasks.base import Task, Write
from collective.feedfiller.filling.writer import Writer

logger = logging.getLogger(__name__)

IDLE_SECONDS = 0.5
BUSY_SECONDS = 0.05
TROUBLE_SECONDS = 5
# Results gather for this long, or until there are this many, to share a commit.
GATHER_SECONDS = 1.0
GATHER_WRITES = 100


class SiteWorker:
    """One site's tasks, from the queue to the commit."""

    def __init__(self, network: Network, holder: Holder) -> None:
        self.network = network
        self.holder = holder
        self.scheduler = Scheduler()
        self.running: dict[Task, Future[list[Write]]] = {}
        self.writer = Writer()
        self.last_write = 0.0

    def step(self, desk: Desk) -> float:
        """Do what can be done now, and say how long to wait before the next step."""
        self._collect()
        tasks = self.scheduler.choose(desk, self.running, self.writer.pending)
        woken = list(desk.queue.done_waiting(time.time()))
        if not (tasks or woken or self.running or self.writer):
            return IDLE_SECONDS
        if not desk.lease.claim(self.holder):
            self.drop_all()
            return IDLE_SECONDS
        for job in woken:
            desk.queue.add(job._replace(waiting=False))
        transaction.commit()

        for task in tasks:
            self._start(task)
        if not self._worth_a_commit() or not desk.lease.claim(self.holder):
            return BUSY_SECONDS
        self.writer.write_batch()
        self.last_write = time.monotonic()
        return 0

    def drop_all(self) -> None:
        """The queue still has the work."""
        for future in self.running.values():
            future.cancel()
        self.running, self.writer = {}, Writer()

    def _start(self, task: Task) -> None:
        try:
            self.running[task] = self.network.start(task)
        except TransientError:
            raise
        except Exception as error:
            logger.exception("A task could not be started")
            self._give_up(task, error)

    def _collect(self) -> None:
        for task in [task for task, future in self.running.items() if future.done()]:
            try:
                self.writer.add(task, self.running.pop(task).result())
            except Exception as error:
                logger.exception("A task failed")
                self._give_up(task, error)
            if task.postponed:
                self.scheduler.rest(task.host, task.postponed)

    def _give_up(self, task: Task, error: Exception) -> None:
        self.writer.add(task, [Write(partial(task.give_up, error), task.give_up)])

    def _worth_a_commit(self) -> bool:
        gathered = time.monotonic() - self.last_write > GATHER_SECONDS
        writes = len(self.writer)
        return writes > 0 and (gathered or writes >= GATHER_WRITES or not self.running)


class Worker(threading.Thread):
    def __init__(self, database: Any) -> None:
        super().__init__(name="feedfiller-worker", daemon=True)
        self.database = database
        self.holder = Holder.here()
        self.sites: dict[Desk, SiteWorker] = {}
        self.stopping = threading.Event()

    def stop(self) -> None:
        self.stopping.set()
        self.join(timeout=10)

    def run(self) -> None:
        connection = self.database.open()
        try:
            with Network() as network:
                pause = 0.0
                while not self.stopping.wait(pause):
                    pause = self._guarded(partial(self._round, connection, network))
                for site in self.sites.values():
                    site.drop_all()
            self._guarded(self._give_up_leases)
        except Exception:
            logger.exception("The worker cannot run, so no feed is polled and no item is filled")
        finally:
            connection.close()

    def _round(self, connection: Any, network: Network) -> float:
        app = connection.root()["Application"]
        paths = dict(desks_in(app))
        for desk in self.sites.keys() - paths.keys():
            self.sites.pop(desk).drop_all()
        pauses = [IDLE_SECONDS]
        for desk, path in paths.items():
            if desk not in self.sites:
                self.sites[desk] = SiteWorker(network, self.holder)
            with inside(aq_base(app), path):
                pauses.append(self._guarded(partial(self.sites[desk].step, desk)))
        connection.cacheGC()
        return min(pauses)

    def _give_up_leases(self) -> float:
        for desk in self.sites:
            desk.lease.give_up(self.holder)
        transaction.commit()
        return 0

    def _guarded(self, step: Callable[[], float]) -> float:
        """Whatever goes wrong, the thread lives and the step is tried again."""
        try:
            transaction.begin()
            return step()
        except ConflictError:
            return BUSY_SECONDS
        except Exception:
            logger.exception("The worker will try again")
            self.stopping.wait(TROUBLE_SECONDS)
            return 0
        finally:
            transaction.abort()
