"""Lets the worker and requests that write take turns, in one Zope or across several.

Any two transactions that index text are likely to conflict, and the one that commits later loses.
So a long request could never commit beside a busy worker, nor the worker beside a script that
writes without pause. Whoever has lost says so here, and the other side waits.
"""

import time
from collections.abc import Callable
from typing import Any

import transaction
from persistent import Persistent
from ZODB.utils import z64

from collective.feedfiller.queueing.lease import Holder

# A hold ends with its transaction. This is for a process that has died on another machine.
HOLD_SECONDS = 15 * 60


class Turns(Persistent):
    """Whose turn it is."""

    # Until then, requests that write wait for the worker.
    worker_until = 0.0
    # For each transaction that the worker waits for, its Holder and the time at which it expires.
    holds: tuple[tuple[tuple, float], ...] = ()

    def is_workers(self) -> bool:
        """Tell whether a request that writes should wait."""
        return time.time() < self.worker_until and not self.is_held()

    def is_held(self) -> bool:
        """Tell whether the worker should wait."""
        now = time.time()
        return any(now < end and not Holder(*holder).has_died() for holder, end in self.holds)

    def hold(self, restart: bool = False) -> None:
        """Keep the worker from committing until this transaction, or a new one, has ended."""
        self._p_activate()
        hooks = [hook for hook, *_ in transaction.get().getAfterAbortHooks()]
        if self._p_serial == z64 or self._release in hooks:
            return
        hold = tuple(Holder.here()), time.time() + HOLD_SECONDS
        place = self._p_jar.db(), self._p_oid
        _change_holds(place, lambda holds: (*holds, hold))
        current = transaction.begin() if restart else transaction.get()
        current.addAfterCommitHook(self._release, kws={"place": place, "hold": hold})
        current.addAfterAbortHook(self._release, kws={"place": place, "hold": hold})

    @staticmethod
    def _release(*outcome: bool, place: tuple, hold: tuple) -> None:
        _change_holds(place, lambda holds: tuple(one for one in holds if one != hold))


def _change_holds(place: tuple[Any, bytes], change: Callable[[tuple], tuple]) -> None:
    """In a transaction of its own, since others must see it while the caller's is still open."""
    database, oid = place
    connection = database.open(manager := transaction.TransactionManager())
    try:
        for attempt in manager.attempts(10):
            with attempt:
                turns = connection.get(oid)
                turns.holds = change(tuple(one for one in turns.holds if time.time() < one[1]))
    finally:
        connection.close()
