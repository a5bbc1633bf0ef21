"""Doing many things at once, in bounded memory, with the results in order."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar
from urllib.parse import urlsplit

from collective.feedfiller.errors import PassingFault, Postponed
from collective.feedfiller.limits import Limits
from collective.feedfiller.pipeline.results import Outcome

Job = TypeVar("Job")
Result = TypeVar("Result")

# How many results may wait behind one that is slow.
_WINDOW = 1000
# How many pages may be in memory.
_AT_ONCE = 64
# Someone is waiting for the command, so it leaves out the later retries.
_PATIENCE_SECONDS = 60


async def in_order(
    jobs: Iterable[Job],
    work: Callable[[Job], Awaitable[Result]],
    deliver: Callable[[Result], None],
    window: int = _WINDOW,
) -> None:
    started: deque[asyncio.Future[Result]] = deque()
    try:
        for job in jobs:
            started.append(asyncio.ensure_future(work(job)))
            if len(started) >= window:
                deliver(await started.popleft())
        while started:
            deliver(await started.popleft())
    finally:
        for task in started:
            task.cancel()
        await asyncio.gather(*started, return_exceptions=True)


class Turns:
    """Gives each link its turn, and more turns after a passing fault."""

    def __init__(self, limits: Limits, retries: bool = True) -> None:
        delays = limits.retry_seconds if retries else ()
        self._delays = [delay for delay in delays if delay <= _PATIENCE_SECONDS]
        self.anywhere = asyncio.Semaphore(_AT_ONCE)
        # More than the fetcher allows, so that pages download while others are flayed; but few,
        # so that one slow host does not take every place.
        self._hosts: defaultdict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(3 * limits.requests_per_host)
        )

    async def take(self, link: str, attempt: Callable[[], Awaitable[Outcome]]) -> Outcome:
        delays = iter(self._delays)
        while True:
            async with self._hosts[urlsplit(link).netloc], self.anywhere:
                outcome = await attempt()
            fault = outcome.refusal
            if not isinstance(fault, PassingFault) or fault.wait > _PATIENCE_SECONDS:
                return outcome
            delay = 1.0 if isinstance(fault, Postponed) else next(delays, None)
            if delay is None:
                return outcome
            await asyncio.sleep(max(delay, fault.wait))
