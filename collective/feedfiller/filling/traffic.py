"""Letting the site's visitors go first. They share one interpreter lock with the writer."""

import threading
from typing import Any

# The writer's longest pause for requests, so that a slow one cannot stop it.
PATIENCE_SECONDS = 0.5

_requests: dict[int, object] = {}
_one_ended = threading.Condition()


def request_started(event: Any) -> None:
    _requests[threading.get_ident()] = object()


def request_ended(event: Any) -> None:
    with _one_ended:
        _requests.pop(threading.get_ident(), None)
        _one_ended.notify_all()


def give_way() -> None:
    """Wait for the requests that are under way, but not for those that come after them."""
    if under_way := set(_requests.copy().values()):
        with _one_ended:
            _one_ended.wait_for(
                lambda: under_way.isdisjoint(_requests.copy().values()), PATIENCE_SECONDS
            )
