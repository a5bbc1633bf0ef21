"""Lets whoever started a fetch see how its host keeps it waiting."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from time import monotonic

from collective.feedfiller.limits import LIMITS


@dataclass
class Wait:
    """The state of one fill's requests. Another thread may read it."""

    # When the page that has not come yet was asked for.
    since: float = inf
    # It sleeps out a Crawl-delay, so it has no connection and downloads nothing.
    is_asleep: bool = False

    @property
    def is_long(self) -> bool:
        """Whether the host counts as slow."""
        return monotonic() > self.since + LIMITS.slow_page_seconds

    @contextmanager
    def timing(self) -> Iterator[None]:
        """Count the block's time as waiting for the host."""
        self.since = monotonic()
        try:
            yield
        finally:
            self.since = inf
