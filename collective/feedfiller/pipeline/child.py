"""A worker process: runs the jobs that come over its socket, one at a time."""

import os
import pickle
import resource
import select
import signal
import socket
import struct
import threading
import traceback
from contextlib import suppress
from enum import Enum, auto
from typing import Any

import cloudpickle

from collective.feedfiller.errors import Refusal

# Before a job: its size and its seconds. Before a reply: its size, and whether it is the last.
JOB = struct.Struct("!Qd")
REPLY = struct.Struct("!Q?")
# For a job's imports, which do not count as its time.
LOADING_SECONDS = 60
_NICENESS = 5


class Ending(Enum):
    RETURNED = auto()
    REFUSED = auto()
    OUT_OF_MEMORY = auto()
    RAISED = auto()


def serve(descriptor: int, memory_bytes: int) -> None:
    os.set_inheritable(descriptor, False)
    threading.Thread(target=_exit_with_parent, args=[descriptor], daemon=True).start()
    _confine(memory_bytes)
    # Memory that a job took is seldom given back, so a process that has grown makes way.
    grown = _peak_kilobytes() + memory_bytes // 1024 // 4
    with socket.socket(fileno=descriptor).makefile("rwb") as channel:
        while header := channel.read(JOB.size):
            size, seconds = JOB.unpack(header)
            ending, reply = _run(channel.read(size), seconds)
            last = ending is Ending.OUT_OF_MEMORY or _peak_kilobytes() > grown
            channel.write(REPLY.pack(len(reply), last) + reply)
            channel.flush()


def _run(job: bytes, seconds: float) -> tuple[Ending, bytes]:
    value: Any
    try:
        signal.setitimer(signal.ITIMER_REAL, LOADING_SECONDS)
        function, args = pickle.loads(job)
        signal.setitimer(signal.ITIMER_REAL, seconds)
        return Ending.RETURNED, cloudpickle.dumps((Ending.RETURNED, function(*args)))
    except Refusal as refusal:
        ending, value = Ending.REFUSED, refusal
    except MemoryError:
        ending, value = Ending.OUT_OF_MEMORY, None
    except (Exception, SystemExit) as error:  # noqa: BLE001
        ending, value = Ending.RAISED, describe(error)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return ending, cloudpickle.dumps((ending, value))


def describe(error: BaseException) -> tuple[str, str]:
    """An error's name and place, without its text, which may hold a secret address."""
    return type(error).__name__, "".join(traceback.format_tb(error.__traceback__))


def _confine(memory_bytes: int) -> None:
    os.nice(_NICENESS)
    # With no handler, the kernel ends the process at the alarm, even inside C code.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # A lower limit is in force already.
        resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))


def _exit_with_parent(descriptor: int) -> None:
    watch = select.poll()
    watch.register(descriptor, select.POLLHUP)
    watch.poll()
    os._exit(0)


def _peak_kilobytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
