"""Letting the site's visitors go first. They share one interpreter lock with the writer."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

# How long the writer waits for one request. One that writes would conflict with its commit.
READING_SECONDS = 1
WRITING_SECONDS = 15
# A commit makes no more pauses after this long.
COMMIT_SECONDS = 5
# A request waits this long for the interpreter after each read or write. Python's default is 5 ms.
SWITCH_SECONDS = 0.0005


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
def switching_quickly() -> Iterator[None]:
    """For the way of a request through the web server, where `give_way` does not know of it."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


@contextmanager
def giving_way_in_commit(connection: Any) -> Iterator[None]:
    """A batch takes seconds to pickle, and ZODB has no public way to pause that."""
    store, pauses_end = connection._store_objects, time.monotonic() + COMMIT_SECONDS

    def pause_and_store(*args: Any) -> None:
        # A request that writes needs the commit lock, which the writer may hold by now.
        requests = _requests.copy()
        if requests and time.monotonic() < pauses_end and all(r.reads for r in requests.values()):
            _wait_for(requests)
        store(*args)

    connection._store_objects = pause_and_store
    try:
        yield
    finally:
        del connection._store_objects


def _wait_for(requests: dict[int, _Request]) -> None:
    for thread, request in requests.items():
        with _one_ended:
            while _requests.get(thread) is request and time.monotonic() < request.patience_ends:
                _one_ended.wait(request.patience_ends - time.monotonic())
