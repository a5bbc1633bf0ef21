import asyncio
import pickle
from dataclasses import replace

import pytest

from collective.feedfiller.flaying.registry import registry
from collective.feedfiller.limits import LIMITS
from collective.feedfiller.pipeline import Pipeline


@pytest.fixture(scope="module")
def warm():
    """An event loop with processes that a module's tests share, since they are slow to start."""
    with asyncio.Runner() as runner:
        processes = Pipeline().processes
        yield runner, processes
        runner.run(processes.__aexit__())


@pytest.fixture
def flayers():
    return registry.copy()


@pytest.fixture
def fill(warm, publisher, flayers):
    """Fills a link, or refills a tuple of pages. Each outcome is pickled on its way."""
    runner, processes = warm

    async def outcome(source, limits, how):
        async with Pipeline(replace(LIMITS, **limits)) as pipeline:
            pipeline.processes = processes
            method = pipeline.refill if isinstance(source, tuple) else pipeline.fill
            return await method(source, flayers=flayers, **how)

    def run(source, limits=None, **how):
        return pickle.loads(pickle.dumps(runner.run(outcome(source, limits or {}, how))))

    return run
