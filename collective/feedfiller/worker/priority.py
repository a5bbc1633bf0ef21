"""Lets requests go before the worker, which shares an interpreter and a catalog with them.

Between any two writes, the worker waits for the requests that are under way in its process.
`queueing.turns` covers the cases in which that is not enough.
"""

import threading
import time
from functools import partial
from typing import Any, NamedTuple

import transaction

from collective.feedfiller.queueing.desk import desk_of

# How long the worker waits for one request. One that writes would conflict with its commit.
READING_SECONDS = 1
WRITING_SECONDS = 15
# The server sends the response after Zope has ended the request, and needs the interpreter for it.
SENDING_SECONDS = 0.005
_LOOK_AGAIN_SECONDS = 0.03
_HAS_ENTERED = "collective.feedfiller.entered"


class _Request(NamedTuple):
    reads: bool
    deadline: float


# By the thread that serves it.
_requests: dict[int, _Request] = {}
_one_ended = threading.Condition()


def request_started(event: Any) -> None:
    """Have the worker wait for this request."""
    _add(event.request)


def request_ended(event: Any) -> None:
    """Let the worker go on. A request that has met a conflict takes a hold when it comes again."""
    with _one_ended:
        _requests.pop(threading.get_ident(), None)
        _one_ended.notify_all()


def site_entered(site: Any, event: Any) -> None:
    """Have a request wait for the worker's turn to end, or hold the worker if it is a retry."""
    request, desk = event.request, desk_of(site)
    if threading.get_ident() not in _requests or request.other.get(_HAS_ENTERED):
        return
    request.other[_HAS_ENTERED] = True
    if not (desk and desk.is_upgraded):
        return
    # Nothing has been read but the way to the site, so the transaction can start afresh.
    if request.retry_count:
        desk.hold_worker(restart=True)
    elif not _only_reads(request) and desk.turns.is_workers():
        request_ended(event)
        while desk.turns.is_workers():
            time.sleep(_LOOK_AGAIN_SECONDS)
            transaction.begin()
        _add(request)


def give_way() -> None:
    """Wait for the requests that are under way, but not for those that come after them."""
    requests = _requests.copy()
    for thread, request in requests.items():
        with _one_ended:
            seconds = request.deadline - time.monotonic()
            _one_ended.wait_for(partial(_has_ended, thread, request), seconds)
    if any(_has_ended(thread, request) for thread, request in requests.items()):
        time.sleep(SENDING_SECONDS)


def _add(request: Any) -> None:
    reads = _only_reads(request)
    deadline = time.monotonic() + (READING_SECONDS if reads else WRITING_SECONDS)
    _requests[threading.get_ident()] = _Request(reads, deadline)


def _only_reads(request: Any) -> bool:
    return request.get("REQUEST_METHOD") in ("GET", "HEAD")


def _has_ended(thread: int, request: _Request) -> bool:
    return _requests.get(thread) is not request
