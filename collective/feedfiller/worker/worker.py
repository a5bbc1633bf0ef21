"""The thread that polls, fills and writes for every site in a database."""

import logging
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import transaction
from Acquisition import aq_base
from ZODB.POSException import ConflictError

from collective.feedfiller.queueing.desk import Desk, desks_in
from collective.feedfiller.queueing.lease import Holder
from collective.feedfiller.worker.network import Network
from collective.feedfiller.worker.session import inside
from collective.feedfiller.worker.siteworker import BUSY_SECONDS, IDLE_SECONDS, Shift

logger = logging.getLogger(__name__)

TROUBLE_SECONDS = 5


class Worker(threading.Thread):
    def __init__(self, database: Any) -> None:
        super().__init__(name="feedfiller-worker", daemon=True)
        self.database = database
        self.holder = Holder.here()
        self.shifts: dict[Desk, Shift] = {}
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
                for shift in self.shifts.values():
                    shift.drop_all()
            self._guarded(self._give_up_leases)
        except Exception:
            logger.exception("The worker cannot run, so no feed is polled and no item is filled")
        finally:
            connection.close()

    def _round(self, connection: Any, network: Network) -> float:
        app = connection.root()["Application"]
        paths = {desk: path for desk, path in desks_in(app) if desk.is_upgraded}
        for desk in self.shifts.keys() - paths.keys():
            self.shifts.pop(desk).drop_all()
        pauses = [IDLE_SECONDS]
        for desk, path in paths.items():
            if desk not in self.shifts:
                self.shifts[desk] = Shift(desk, network, self.holder, self.stopping)
            with inside(aq_base(app), path):
                pauses.append(self._guarded(self.shifts[desk].step))
        connection.cacheGC()
        return min(pauses)

    def _give_up_leases(self) -> float:
        for desk in self.shifts:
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
