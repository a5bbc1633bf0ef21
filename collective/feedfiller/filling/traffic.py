"""Letting the site's visitors go first. They share one interpreter lock with the writer."""

import threading
import time
from typing import Any

# How long the writer waits for one request. One that writes would conflict with its commit.
READING_SECONDS = 1
WRITING_SECONDS = 15

# For each thread that serves a request, when the writer's patience with it ends.
_requests: dict[int, float] = {}
_one_ended = threading.Condition()


def request_started(event: Any) -> None:
    reads = event.request.get("REQUEST_METHOD") in ("GET", "HEAD")
    patience = READING_SECONDS if reads else WRITING_SECONDS
    _requests.setdefault(threading.get_ident(), time.monotonic() + patience)


def request_ended(event: Any) -> None:
    # After a conflict it is tried again at once, and must not meet another commit.
    if not getattr(event, "retry", False):
        with _one_ended:
            _requests.pop(threading.get_ident(), None)
            _one_ended.notify_all()


def give_way() -> None:
    """Wait for the requests that are under way, but not for those that come after them."""
    for thread, deadline in _requests.copy().items():
        with _one_ended:
            while _requests.get(thread) == deadline and time.monotonic() < deadline:
                _one_ended.wait(deadline - time.monotonic())
