"""Running work in processes that can be killed.

They are started afresh: forking a threaded Zope is unsafe, and multiprocessing would import the
main script again.
"""

import asyncio
import logging
import os
import pickle
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from collective.feedfiller.errors import PassingFault, Refusal
from collective.feedfiller.limits import LIMITS, MB, Limits
from collective.feedfiller.pipeline.child import JOB, LOADING_SECONDS, REPLY, Ending, describe
from collective.feedfiller.pipeline.pickling import pack

logger = logging.getLogger(__name__)
Result = TypeVar("Result")

_START = """import sys
sys.path[:] = sys.argv[3:]
from collective.feedfiller.pipeline.child import serve
serve(int(sys.argv[1]), int(sys.argv[2]))"""
# Each further thread or arena would take address space from the memory limit.
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "MALLOC_ARENA_MAX"), "1"
)


@dataclass(eq=False)
class _Child:
    process: asyncio.subprocess.Process
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    idle_timer: asyncio.TimerHandle | None = None

    async def ask(self, job: bytes, seconds: float) -> tuple[bytes, bool]:
        self.writer.write(JOB.pack(len(job), seconds) + job)
        size, last = REPLY.unpack(await self.reader.readexactly(REPLY.size))
        return await self.reader.readexactly(size), last


class Processes:
    """Up to `count` processes, started when needed and ended when idle. Use with `async with`."""

    def __init__(self, limits: Limits = LIMITS, count: int | None = None) -> None:
        self.limits = limits
        # Two at least, so that one page that hangs does not stop the rest.
        self.count = count or max(2, min(4, (os.cpu_count() or 1) - 1))
        self._places = asyncio.Semaphore(self.count)
        self._children: set[_Child] = set()
        self._idle: list[_Child] = []
        self._ending: set[asyncio.Task] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        for child in list(self._children):
            self._end(child)
        await asyncio.gather(*self._ending)

    async def run(
        self, function: Callable[..., Result], *args: Any, seconds: float | None = None
    ) -> Result:
        """What `function(*args)` returns. However it fails, a Refusal is raised."""
        async with self._places:
            try:
                job = pack((function, args))
            except (pickle.PicklingError, TypeError) as error:
                raise Refusal(f"A flayer cannot be sent to its process: {error}.") from None
            ending, value = pickle.loads(await self._ask(job, seconds or self.limits.flay_seconds))
        if ending is Ending.REFUSED:
            raise value
        if ending is Ending.OUT_OF_MEMORY:
            raise Refusal(f"Reading the content took more than {self._memory_limit}.")
        if ending is Ending.RAISED:
            raise _logged(*value)
        return value

    async def _ask(self, job: bytes, seconds: float) -> bytes:
        child, last = await self._take(), True
        try:
            # The child's own alarm comes first, unless the job has turned it off.
            async with asyncio.timeout(LOADING_SECONDS + seconds):
                try:
                    reply, last = await child.ask(job, seconds)
                except (asyncio.IncompleteReadError, ConnectionError):
                    raise self._death(await child.process.wait(), seconds) from None
        except TimeoutError:
            raise self._death(-signal.SIGALRM, seconds) from None
        finally:
            if last:
                self._end(child)
            else:
                self._rest(child)
        return reply

    async def _take(self) -> _Child:
        while self._idle:
            child = self._idle[-1]
            if child.process.returncode is not None or child.reader.at_eof():
                self._end(child)
            else:
                self._wake(child)
                return child
        try:
            return await self._start()
        except OSError as error:
            raise PassingFault(f"No process could be started: {error.strerror}.") from None

    async def _start(self) -> _Child:
        ours, theirs = socket.socketpair()
        with theirs:
            reader, writer = await asyncio.open_unix_connection(sock=ours)
            try:
                process = await asyncio.create_subprocess_exec(
                    *(sys.executable, "-c", _START, str(theirs.fileno())),
                    *(str(self.limits.flay_memory_bytes), *map(str, sys.path)),
                    pass_fds=[theirs.fileno()],
                    stdin=asyncio.subprocess.DEVNULL,
                    stdout=asyncio.subprocess.DEVNULL,
                    env=os.environ | _ONE_THREAD,
                    start_new_session=True,
                )
            except BaseException:
                writer.close()
                raise
        self._children.add(child := _Child(process, reader, writer))
        return child

    def _rest(self, child: _Child) -> None:
        loop = asyncio.get_running_loop()
        child.idle_timer = loop.call_later(self.limits.idle_process_seconds, self._end, child)
        self._idle.append(child)

    def _wake(self, child: _Child) -> None:
        if child.idle_timer:
            child.idle_timer.cancel()
            child.idle_timer = None
            self._idle.remove(child)

    def _end(self, child: _Child) -> None:
        self._wake(child)
        self._children.discard(child)
        child.writer.transport.abort()
        if child.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(child.process.pid, signal.SIGKILL)  # With whatever a flayer started.
        self._ending.add(waiting := asyncio.create_task(child.process.wait()))
        waiting.add_done_callback(self._ending.discard)

    def _death(self, code: int, seconds: float) -> Refusal:
        if code == -signal.SIGALRM:
            return Refusal(
                f"Reading the content took longer than the limit of {seconds:g} seconds."
            )
        if code in (-signal.SIGKILL, -signal.SIGTERM):
            return PassingFault("The process that read the content was stopped from outside.")
        cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
        return Refusal(
            f"The process that read the content crashed ({cause}). "
            f"A flayer is faulty, or needed more than {self._memory_limit}."
        )

    @property
    def _memory_limit(self) -> str:
        return f"the memory limit of {self.limits.flay_memory_bytes // MB:,} MB"


def unexpected(error: Exception) -> Refusal:
    """Log a fault in the code, and give the refusal for the one item that it costs."""
    return _logged(*describe(error))


def _logged(name: str, place: str) -> Refusal:
    logger.error("Unexpected %s:\n%s", name, place)
    return Refusal(f"An unexpected {name} occurred. The log tells where.")
