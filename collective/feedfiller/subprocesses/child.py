"""A worker process: runs the jobs that come over its socket, one at a time."""

import gc
import os
import pickle
import resource
import select
import socket
import struct
import threading
from functools import partial

import cloudpickle

from collective.feedfiller.subprocesses.confinement import Ending, attempt, confine

# Before a job: its size and its seconds. Before a reply: its size, and whether it is the last.
JOB = struct.Struct("!Qd")
REPLY = struct.Struct("!Q?")
_NICENESS = 5


def serve(descriptor: int, memory_bytes: int) -> None:
    os.set_inheritable(descriptor, False)
    threading.Thread(target=_exit_with_parent, args=[descriptor], daemon=True).start()
    os.nice(_NICENESS)
    confine(memory_bytes)
    # Memory that a job took is seldom given back, so a process that has grown makes way.
    grown = _peak_kilobytes() + memory_bytes // 1024 // 4
    with socket.socket(fileno=descriptor).makefile("rwb") as channel:
        while header := channel.read(JOB.size):
            size, seconds = JOB.unpack(header)
            load = partial(pickle.loads, channel.read(size))
            ending, reply = attempt(load, seconds, cloudpickle.dumps)
            last = ending is Ending.OUT_OF_MEMORY or _peak_kilobytes() > grown
            channel.write(REPLY.pack(len(reply), last) + reply)
            channel.flush()
            gc.collect(1)  # A page's tree is large, but counts as few objects.


def _exit_with_parent(descriptor: int) -> None:
    watch = select.poll()
    watch.register(descriptor, select.POLLHUP)
    watch.poll()
    os._exit(0)


def _peak_kilobytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
