import asyncio
import os
from contextlib import ExitStack
from dataclasses import replace

import pytest

from collective.feedfiller.errors import Refusal
from collective.feedfiller.fetching.fetcher import Fetcher
from collective.feedfiller.limits import LIMITS, MB
from collective.feedfiller.testing import Publisher


class Client:
    """A fetcher for tests that are not asynchronous. Refusals are returned, not raised."""

    def __init__(self, runner, fetcher):
        self.run, self.fetcher = runner.run, fetcher

    async def attempt(self, url, **how):
        try:
            return await self.fetcher.get(url, **{"limit": MB} | how)
        except Refusal as refusal:
            return refusal

    def get(self, url, **how):
        return self.run(self.attempt(url, **how))

    def get_all(self, urls, **how):
        async def at_once():
            return await asyncio.gather(*(self.attempt(url, **how) for url in urls))

        return self.run(at_once())


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def client(publisher):
    """Makes a Client with the given limits, from the environment as it then is."""
    with asyncio.Runner() as runner, ExitStack() as stack:

        def make(**limits):
            fetcher = runner.run(Fetcher(replace(LIMITS, **limits)).__aenter__())
            stack.callback(lambda: runner.run(fetcher.__aexit__()))
            return Client(runner, fetcher)

        yield make


@pytest.fixture
def intranet():
    """A server that the guard does not allow."""
    with Publisher() as server:
        yield server


@pytest.fixture
def neighbour(publisher, monkeypatch):
    """A second server that the guard allows."""
    with Publisher() as server:
        monkeypatch.setenv("FEEDFILLER_ALLOW_NETWORKS", f"{publisher.host},{server.host}")
        yield server
