"""A pipeline for code that has threads, and no event loop."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import AsyncExitStack
from typing import Any, Self, TypeVar

from collective.feedfiller.pipeline.pipeline import Pipeline

Result = TypeVar("Result")


class Background:
    """Runs a pipeline on an event loop in a thread of its own. Use with `with`."""

    def __init__(self, make_pipeline: Callable[[], Pipeline]) -> None:
        self._make_pipeline = make_pipeline
        self._started: Future[asyncio.AbstractEventLoop] = Future()
        self._closing = asyncio.Event()

    def __enter__(self) -> Self:
        self._thread = threading.Thread(
            target=asyncio.run, args=[self._serve()], name="feedfiller-network", daemon=True
        )
        self._thread.start()
        self.loop = self._started.result()
        return self

    def __exit__(self, *error: object) -> None:
        self.loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    def submit(self, work: Callable[[Pipeline], Coroutine[Any, Any, Result]]) -> Future[Result]:
        """Start `work` with the pipeline, from any thread, and return its future."""
        return asyncio.run_coroutine_threadsafe(work(self._pipeline), self.loop)

    async def _serve(self) -> None:
        async with AsyncExitStack() as stack:
            try:
                self._pipeline = await stack.enter_async_context(self._make_pipeline())
            except Exception as error:  # noqa: BLE001 - raised in the thread that is waiting
                self._started.set_exception(error)
                return
            self._started.set_result(asyncio.get_running_loop())
            await self._closing.wait()
