"""Running one job in a fork of this process, under the limits of time and memory.

It spares a second start of Python, but is safe only in a small program that has no threads.
"""

import os
import pickle
import signal
from collections.abc import Callable
from typing import NoReturn, TypeVar

from collective.feedfiller.limits import LIMITS, Limits
from collective.feedfiller.subprocesses.confinement import (
    ONE_THREAD,
    attempt,
    confine,
    death,
    unpacked,
    unstarted,
)

Result = TypeVar("Result")


def run_forked(load: Callable[[], Callable[[], Result]], limits: Limits = LIMITS) -> Result:
    """What the job that `load` gives returns. However it fails, a Refusal is raised."""
    try:
        reading, writing = os.pipe()
        pid = os.fork()
    except OSError as error:
        raise unstarted(error) from None
    if not pid:
        os.close(reading)
        _serve(load, limits, writing)
    os.close(writing)
    try:
        with os.fdopen(reading, "rb") as pipe:
            reply = pipe.read()
    except BaseException:
        os.kill(pid, signal.SIGKILL)
        raise
    finally:
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    if code or not reply:
        raise death(code, limits.flay_seconds, limits.flay_memory_bytes)
    return unpacked(reply, limits.flay_memory_bytes)


def _serve(load: Callable[[], Callable[[], object]], limits: Limits, descriptor: int) -> NoReturn:
    try:
        os.environ.update(ONE_THREAD)
        confine(limits.flay_memory_bytes)
        with os.fdopen(descriptor, "wb") as pipe:
            pipe.write(attempt(load, limits.flay_seconds, pickle.dumps)[1])
        os._exit(0)
    finally:
        os._exit(1)  # It must never return into the program that it is a copy of.
