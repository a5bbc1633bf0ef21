"""Letting the site's visitors go first. They share one interpreter lock with the writer."""

import sys
import threading
import time
from asyncio import AbstractEventLoop
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

# How long the writer waits for one request. One that writes would conflict with its commit.
READING_SECONDS = 1
WRITING_SECONDS = 15
# So that a busy site's batch ends too: the work between two pauses, and the time for all of them.
SPELL_SECONDS = 0.02
PAUSES_SECONDS = 20
# The server sends the response after Zope has ended the request, and needs the interpreter for it.
SENDING_SECONDS = 0.005
# The network's thread pauses too, but briefly, for its time limits run on.
NETWORK_SECONDS = 0.05
# A request waits this long for the interpreter after each read or write. Python's default is 5 ms.
SWITCH_SECONDS = 0.0005
# ZODB has no hook for pausing. It calls these for each change to an index, and each object stored.
_OFTEN_CALLED = ("readCurrent", "_store_objects")


class _Request(NamedTuple):
    reads: bool
    patience_ends: float


# By the thread that serves it.
_requests: dict[int, _Request] = {}
_one_ended = threading.Condition()


def request_started(event: Any) -> None:
    reads = event.request.get("REQUEST_METHOD") in ("GET", "HEAD")
    patience = READING_SECONDS if reads else WRITING_SECONDS
    _requests.setdefault(threading.get_ident(), _Request(reads, time.monotonic() + patience))


def request_ended(event: Any) -> None:
    # After a conflict it is tried again at once, and must not meet another commit.
    if not getattr(event, "retry", False):
        with _one_ended:
            _requests.pop(threading.get_ident(), None)
            _one_ended.notify_all()


def give_way() -> None:
    """Wait for the requests that are under way, but not for those that come after them."""
    _wait_for(_requests.copy())


@contextmanager
def pausing_for_readers(connection: Any, network: AbstractEventLoop) -> Iterator[None]:
    """Also in the midst of indexing a long article, or of a commit that takes seconds."""
    next_pause = time.monotonic()
    last_pause = next_pause + PAUSES_SECONDS

    def pause_before(method: Callable[..., None], *args: Any) -> None:
        nonlocal next_pause
        if _requests and next_pause <= time.monotonic() < last_pause:
            requests = _requests.copy()
            # One that writes needs the commit lock, which the writer may hold by now.
            if all(request.reads for request in requests.values()):
                network.call_soon_threadsafe(
                    _wait_for, requests, time.monotonic() + NETWORK_SECONDS
                )
                _wait_for(requests)
            next_pause = time.monotonic() + SPELL_SECONDS
        method(*args)

    usual_switch = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_SECONDS)
    for name in _OFTEN_CALLED:
        setattr(connection, name, partial(pause_before, getattr(connection, name)))
    try:
        yield
    finally:
        sys.setswitchinterval(usual_switch)
        for name in _OFTEN_CALLED:
            delattr(connection, name)


def _wait_for(requests: dict[int, _Request], until: float = float("inf")) -> None:
    for thread, request in requests.items():
        seconds = min(request.patience_ends, until) - time.monotonic()
        with _one_ended:
            _one_ended.wait_for(partial(_has_ended, thread, request), seconds)
    if any(_has_ended(thread, request) for thread, request in requests.items()):
        time.sleep(SENDING_SECONDS)


def _has_ended(thread: int, request: _Request) -> bool:
    return _requests.get(thread) is not request
