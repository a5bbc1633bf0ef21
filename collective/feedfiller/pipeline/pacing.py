"""When each page of a crawl is asked for, and asked for again."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from time import monotonic
from typing import TypeVar
from urllib.parse import urlsplit

from collective.feedfiller.errors import PassingFault, Postponed
from collective.feedfiller.limits import Limits

Result = TypeVar("Result")

_AT_ONCE = 64


class Pacing:
    def __init__(self, limits: Limits, retries: int, on_page: Callable[[int, int], None]) -> None:
        """`on_page` hears how many pages are done, and how many were asked for."""
        self.limits, self.retries, self.on_page = limits, retries, on_page
        self.deadline = monotonic() + limits.connector_seconds
        self.pages = self.pages_done = 0
        self._anywhere = asyncio.Semaphore(_AT_ONCE)
        self._hosts: defaultdict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(2 * limits.requests_per_host)
        )

    async def in_turn(
        self, url: str, work: Callable[[], Awaitable[Result]], patient: bool = True
    ) -> Result:
        delays = iter(self.limits.retry_seconds[: self.retries if patient else 0])
        self.pages += 1
        try:
            while True:
                try:
                    async with self._hosts[urlsplit(url).netloc]:
                        return await self._after_pauses(work, patient)
                except PassingFault as fault:
                    if (delay := next(delays, None)) is None:
                        raise
                    await self._wait(max(delay, fault.wait), fault)
        finally:
            self.pages_done += 1
            self.on_page(self.pages_done, self.pages)

    async def _after_pauses(self, work: Callable[[], Awaitable[Result]], patient: bool) -> Result:
        """It keeps its place at the host, or all the other pages would be given times as well."""
        while monotonic() < self.deadline:
            try:
                async with self._anywhere:
                    return await work()
            except Postponed as fault:
                if not patient:
                    raise
                await self._wait(fault.wait, fault)
        limit = f"the limit of {self.limits.connector_seconds:g} seconds"
        raise PassingFault(f"It was not reached within {limit}.")

    async def _wait(self, seconds: float, fault: PassingFault) -> None:
        if seconds > min(self.deadline - monotonic(), self.limits.begun_wait_seconds):
            raise fault
        await asyncio.sleep(seconds)


async def together(jobs: Iterable[Awaitable[Result]]) -> list[Result]:
    """Unlike `gather` alone, this leaves nothing running after an error."""
    tasks = list(map(asyncio.ensure_future, jobs))
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
