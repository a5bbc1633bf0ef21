"""The shape of all background work: read a little, wait for the network, then write."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial

from collective.feedfiller.fetching.waits import Wait
from collective.feedfiller.pipeline import Pipeline
from collective.feedfiller.queueing.pauses import Traffic


@dataclass
class Write:
    """One step in the database. It is applied again if its transaction does not commit."""

    apply: Callable[[], object]
    # Takes the place of `apply` if that raises, and records why.
    give_up: Callable[[Exception], object]
    # If `apply` does the work of several writes at once, these are tried in its place if it raises.
    parts: Sequence["Write"] = ()


class Task(ABC):
    """One piece of background work. The worker calls `read`, then `run`, then each write."""

    # No two tasks with one key are under way at once.
    key: Hashable
    lane = ""
    host = ""
    traffic = Traffic.ARTICLES
    started = 0.0
    # Someone may be waiting for it, so it is written first and committed at once.
    awaited = False
    # How its host keeps it waiting. Only a job has one of its own.
    wait = Wait()

    @abstractmethod
    def read(self) -> None:
        """Take from the site all that `run` needs."""

    @abstractmethod
    async def run(self, pipeline: Pipeline) -> list[Write]:
        """Runs in another thread, so it touches nothing persistent.

        If it raises Postponed, the task is made anew once the wait is over.
        """

    @abstractmethod
    def give_up(self, error: Exception) -> None:
        """Record an error that nobody foresaw."""

    def writes_after(self, error: Exception) -> list[Write]:
        """Return what is to be written if `read` or `run` has raised."""
        return [Write(partial(self.give_up, error), self.give_up)]
