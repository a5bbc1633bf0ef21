"""Counts what the latest run of work in each folder has come to."""

import time
from enum import StrEnum

from BTrees.OOBTree import OOBTree
from persistent import Persistent

# After so long without a result, the next one starts a new run.
GAP_SECONDS = 5 * 60


class Result(StrEnum):
    """What became of one item."""

    FILLED = "filled"
    FAILED = "failed"
    # Its text is an editor's, and stays.
    EDITED = "edited"
    # It has no article to get, or no stored page to read.
    SKIPPED = "skipped"


class Tally(Persistent):
    """The results of one run."""

    filled = failed = edited = skipped = 0
    updated = 0.0

    def __init__(self, was_asked_for: bool = False) -> None:
        self.was_asked_for = was_asked_for

    @property
    def is_recent(self) -> bool:
        return time.time() < self.updated + GAP_SECONDS

    def counts(self) -> dict[str, int]:
        """Return the number of items for each Result."""
        return {result.value: getattr(self, result) for result in Result}


class Tallies(Persistent):
    """By a folder's path, its latest Tally. Only the worker writes them."""

    def __init__(self) -> None:
        self._by_folder = OOBTree()

    def of(self, path: str) -> Tally:
        """Return a folder's tally, which is empty if no work has been done there."""
        return self._by_folder.get(path) or Tally()

    def start(self, path: str) -> None:
        """Start counting anew, for a run that a person has asked for."""
        self._by_folder[path] = tally = Tally(was_asked_for=True)
        tally.updated = time.time()

    def count(self, path: str, result: Result, is_retry: bool = False) -> None:
        """Count one item. A retry takes the place of its failure."""
        tally = self.of(path)
        if not (tally.is_recent or (is_retry and tally.failed)):
            self._by_folder[path] = tally = Tally()
        tally.failed -= is_retry and tally.failed > 0
        setattr(tally, result.value, getattr(tally, result) + 1)
        tally.updated = time.time()

    def drop(self, path: str) -> None:
        """Forget a folder that has been moved or deleted."""
        self._by_folder.pop(path, None)
