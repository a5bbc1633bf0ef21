"""Holding a process to the limits of time and memory, and telling how its job ended."""

import gc
import pickle
import resource
import signal
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from typing import Any

from collective.feedfiller.errors import PassingFault, Refusal
from collective.feedfiller.limits import MB

# For a job's imports, which do not count as its time.
LOADING_SECONDS = 60
# Each further thread or arena would take address space from the memory limit.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "MALLOC_ARENA_MAX"), "1"
)


class Ending(Enum):
    RETURNED = auto()
    REFUSED = auto()
    OUT_OF_MEMORY = auto()
    RAISED = auto()


def confine(memory_bytes: int) -> None:
    # Imports and trees under way are no garbage, and looking would take a twentieth of the time.
    gc.set_threshold(100_000)
    # With no handler, the kernel ends the process at the alarm, even inside C code.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # A lower limit is in force already.
        resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))


def attempt(
    load: Callable[[], Callable[[], Any]], seconds: float, dumps: Callable[[Any], bytes]
) -> tuple[Ending, bytes]:
    """Run the job that `load` gives. The bytes are its ending and its value, for `unpacked`."""
    value: Any
    try:
        signal.setitimer(signal.ITIMER_REAL, LOADING_SECONDS)
        job = load()
        signal.setitimer(signal.ITIMER_REAL, seconds)
        return Ending.RETURNED, dumps((Ending.RETURNED, job()))
    except Refusal as refusal:
        ending, value = Ending.REFUSED, refusal
    except MemoryError:
        ending, value = Ending.OUT_OF_MEMORY, None
    except (Exception, SystemExit) as error:  # noqa: BLE001
        ending, value = Ending.RAISED, describe(error)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return ending, dumps((ending, value))


def unpacked(reply: bytes, memory_bytes: int) -> Any:
    """What the job returned. However it failed, a Refusal is raised."""
    ending, value = pickle.loads(reply)
    if ending is Ending.REFUSED:
        raise value
    if ending is Ending.OUT_OF_MEMORY:
        raise Refusal(f"Reading the content took more than {_memory_limit(memory_bytes)}.")
    if ending is Ending.RAISED:
        raise logged(*value)
    return value


def death(code: int, seconds: float, memory_bytes: int) -> Refusal:
    """Why a process that ended with this exit `code` gave no reply."""
    if code == -signal.SIGALRM:
        return Refusal(f"Reading the content took longer than the limit of {seconds:g} seconds.")
    if code in (-signal.SIGKILL, -signal.SIGTERM):
        return PassingFault("The process that read the content was stopped from outside.")
    cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
    return Refusal(
        f"The process that read the content crashed ({cause}). "
        f"A flayer is faulty, or needed more than {_memory_limit(memory_bytes)}."
    )


def unstarted(error: OSError) -> Refusal:
    return PassingFault(f"No process could be started: {error.strerror}.")


def _memory_limit(memory_bytes: int) -> str:
    return f"the memory limit of {memory_bytes // MB:,} MB"


def describe(error: BaseException) -> tuple[str, str]:
    """An error's name and place, without its text, which may hold a secret address."""
    from traceback import format_tb  # Slow to import, as is logging.

    return type(error).__name__, "".join(format_tb(error.__traceback__))


def logged(name: str, place: str) -> Refusal:
    from logging import getLogger

    getLogger(__name__).error("Unexpected %s:\n%s", name, place)
    return Refusal(f"An unexpected {name} occurred. The log tells where.")
