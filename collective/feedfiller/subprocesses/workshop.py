"""Running a user's patterns and files for a request, in a process that can be killed."""

import asyncio
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

from collective.feedfiller.limits import LIMITS
from collective.feedfiller.subprocesses.pool import Processes

Result = TypeVar("Result")

# Long enough that a manager who stops to think does not wait for a new process.
_IDLE_SECONDS = 15 * 60
_starting = threading.Lock()


def run(function: Callable[..., Result], *args: Any, seconds: float | None = None) -> Result:
    """What `function(*args)` returns, within the flaying limits. Or it raises a Refusal.

    Keep `function` in a module that imports no Plone, or the process is slow to start.
    """
    with _starting:
        loop, processes = _workshop()
    job = processes.run(function, *args, seconds=seconds)
    return asyncio.run_coroutine_threadsafe(job, loop).result()


@cache
def _workshop() -> tuple[asyncio.AbstractEventLoop, Processes]:
    """Never closed: its processes end when they are idle, or with this one."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="feedfiller-workshop", daemon=True).start()
    return loop, Processes(replace(LIMITS, idle_process_seconds=_IDLE_SECONDS), count=2)
