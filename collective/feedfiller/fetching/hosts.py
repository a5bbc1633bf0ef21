"""Taking turns at each host."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from math import ceil
from time import monotonic
from weakref import WeakValueDictionary

from collective.feedfiller.errors import Postponed


def postponed(host: str, wait: float) -> Postponed:
    reason = f"{host} asks for a pause between requests."
    refusal = Postponed(f"{reason} The next turn is in {ceil(wait):,} seconds.", wait)
    refusal.host = host
    return refusal


class Host:
    def __init__(self, name: str, requests_at_once: int) -> None:
        self.name = name
        self._slots = asyncio.Semaphore(requests_at_once)
        self._waiting = 0
        # Times on the monotonic clock.
        self._paused_until = self._next_crawl = self._last_promise = 0.0

    @asynccontextmanager
    async def turn(self, crawl_delay: float, patience: float) -> AsyncIterator[None]:
        """Hold a slot for one request, unless the host wants a wait longer than `patience`."""
        self._postpone_past(patience, crawl_delay, ahead=self._waiting)
        self._waiting += 1
        try:
            await self._slots.acquire()
        finally:
            self._waiting -= 1
        try:
            while (wait := self._wait(crawl_delay)) > 0:
                self._postpone_past(patience, crawl_delay)
                await asyncio.sleep(wait)
            if crawl_delay:
                self._next_crawl = self._remembered(crawl_delay)
            yield
        finally:
            self._slots.release()

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, self._remembered(seconds))

    def _wait(self, crawl_delay: float) -> float:
        ready = max(self._paused_until, self._next_crawl if crawl_delay else 0)
        return max(0, ready - monotonic())

    def _postpone_past(self, patience: float, crawl_delay: float, ahead: int = 0) -> None:
        wait = self._wait(crawl_delay) + ahead * crawl_delay
        if wait <= patience:
            return
        if crawl_delay:
            # Each gets a time of its own, or all would come back at once for a single turn.
            wait = max(wait, self._last_promise + crawl_delay - monotonic())
            self._last_promise = monotonic() + wait
        raise postponed(self.name, wait)

    def _remembered(self, seconds: float) -> float:
        """The time `seconds` from now. Till then, a timer keeps this host among the `Hosts`."""
        asyncio.get_running_loop().call_later(seconds, lambda: self)
        return monotonic() + seconds


class Hosts:
    """The hosts that are in use or owed a pause. The others are forgotten."""

    def __init__(self, requests_at_once: int) -> None:
        self._requests_at_once = requests_at_once
        self._hosts: WeakValueDictionary[str, Host] = WeakValueDictionary()

    def __getitem__(self, name: str) -> Host:
        return self._hosts.setdefault(name, Host(name, self._requests_at_once))
