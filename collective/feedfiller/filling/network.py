"""Running the waiting half of tasks, away from the database."""

import asyncio
import threading
from concurrent.futures import Future
from contextlib import AsyncExitStack
from typing import Any, Self

from collective.feedfiller.filling.session import as_system_user
from collective.feedfiller.filling.tasks.base import Task, Write
from collective.feedfiller.pipeline import Pipeline


class Network:
    """A pipeline on an event loop in a thread of its own."""

    def __enter__(self) -> Self:
        self._started: Future[asyncio.AbstractEventLoop] = Future()
        self._closing = asyncio.Event()
        self._thread = threading.Thread(
            target=asyncio.run, args=[self._serve()], name="feedfiller-network", daemon=True
        )
        self._thread.start()
        self._loop = self._started.result()
        return self

    def __exit__(self, *error: Any) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    def start(self, task: Task) -> Future[list[Write]]:
        task.read()
        return asyncio.run_coroutine_threadsafe(task.run(self._pipeline), self._loop)

    async def _serve(self) -> None:
        async with AsyncExitStack() as stack:
            try:
                self._pipeline = await stack.enter_async_context(Pipeline())
            except Exception as error:  # noqa: BLE001 - raised in the thread that is waiting
                self._started.set_exception(error)
                return
            self._started.set_result(asyncio.get_running_loop())
            await self._closing.wait()


def run_now(tasks: list[Task]) -> None:
    """Do what the worker would, but at once and in the caller's transaction."""
    with Network() as network, as_system_user():
        for future in [network.start(task) for task in tasks]:
            for write in future.result():
                write.apply()
