import asyncio
from dataclasses import replace

import pytest

from collective.feedfiller.limits import LIMITS
from collective.feedfiller.pipeline import Pipeline
from collective.feedfiller.pipeline.polling import poll
from collective.feedfiller.pipeline.results import Order, Validators


@pytest.fixture(scope="module")
def loop_and_processes():
    with asyncio.Runner() as runner:
        processes = Pipeline().processes
        yield runner, processes
        runner.run(processes.__aexit__())


@pytest.fixture
def ask(loop_and_processes, publisher):
    """Polls an address, as the site does."""
    runner, processes = loop_and_processes

    async def polled(address, validators, limits, order):
        async with Pipeline(replace(LIMITS, retry_seconds=(0.01,), **limits)) as pipeline:
            pipeline.processes = processes
            return await poll(pipeline, address, validators, Order(**order))

    def run(address, validators=None, limits=None, **order):
        return runner.run(polled(address, validators or Validators(), limits or {}, order))

    return run


@pytest.fixture
def crawl(ask, publisher):
    """Polls a description whose address is `path` on the publisher."""

    def run(description, path="/list", **how):
        description = f'url = "{publisher.url(path)}"\n{description}'
        return ask("connector:test", description=description, **how)

    return run
