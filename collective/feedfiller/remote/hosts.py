"""Taking turns at each host, among all the workers."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from math import ceil

from redis.asyncio import Redis
from redis.asyncio.lock import Lock
from redis.exceptions import RedisError

from collective.feedfiller.fetching.hosts import Host, Hosts, postponed
from collective.feedfiller.limits import Limits
from collective.feedfiller.remote.line import HEARTBEAT_SECONDS

_POLL_SECONDS = 0.03


class SharedHost(Host):
    def __init__(self, name: str, redis: Redis, limits: Limits) -> None:
        self.name = name
        self._redis = redis
        self._limits = limits
        self._key = f"feedfiller:host:{name}"
        self._pause = 0.0

    @asynccontextmanager
    async def turn(self, crawl_delay: float, patience: float) -> AsyncIterator[None]:
        try:
            while not (slot := await self._take_slot(crawl_delay, patience)):
                await asyncio.sleep(_POLL_SECONDS)
        except RedisError:
            raise postponed(self.name, HEARTBEAT_SECONDS) from None
        try:
            yield
        finally:
            with suppress(RedisError):
                if self._pause:
                    await self._redis.set(f"{self._key}:paused", 1, px=ceil(1000 * self._pause))
                await slot.release()

    def pause(self, seconds: float) -> None:
        self._pause = seconds

    async def _take_slot(self, crawl_delay: float, patience: float) -> Lock | None:
        reasons = ["paused", "crawled"] if crawl_delay else ["paused"]
        wait = max([await self._redis.pttl(f"{self._key}:{why}") for why in reasons]) / 1000
        if wait > patience:
            raise postponed(self.name, wait)
        if wait > 0:
            await asyncio.sleep(wait)
            return None
        delay = ceil(1000 * crawl_delay)
        if delay and not await self._redis.set(f"{self._key}:crawled", 1, px=delay, nx=True):
            return None
        for number in range(self._limits.requests_per_host):
            # The slot of a worker that was killed comes free when its fetch would have timed out.
            slot = self._redis.lock(
                f"{self._key}:{number}", timeout=self._limits.fetch_seconds + 1, thread_local=False
            )
            if await slot.acquire(blocking=False):
                return slot
        return None


class SharedHosts(Hosts):
    def __init__(self, redis: Redis, limits: Limits) -> None:
        self._redis = redis
        self._limits = limits

    def __getitem__(self, name: str) -> Host:
        return SharedHost(name, self._redis, self._limits)
