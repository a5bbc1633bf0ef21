"""Shows the entries whose page is slow to come, with their teaser."""

from collections.abc import Callable, Container, Iterator
from posixpath import basename

from collective.feedfiller.content.arrivals import arrivals_in
from collective.feedfiller.content.paths import content_at
from collective.feedfiller.pipeline import Pipeline
from collective.feedfiller.queueing.queue import URGENT, Job, Queue, is_spare
from collective.feedfiller.queueing.tasks import Task, Write
from collective.feedfiller.worker.arriving import admission


class AdmitTask(Task):
    """Makes the items of some arrivals. Their fills stay queued, or go on running."""

    key = "admit"

    def __init__(self, paths: list[str]) -> None:
        self.paths = paths

    def read(self) -> None:
        """The paths say all that is needed."""

    async def run(self, pipeline: Pipeline) -> list[Write]:
        return list(map(admission, self.paths))

    def give_up(self, error: Exception) -> None:
        """The error has been logged, and the arrivals are chosen again."""


def arriving_jobs(queue: Queue, is_wanted: Callable[[str], bool]) -> Iterator[Iterator[Job]]:
    """Yield the jobs of arrivals: a line for each folder and each host that `is_wanted`."""
    for lane in queue.lanes():
        if lane != URGENT and not is_spare(lane) and (waiting := arrivals_in(content_at(lane))):
            for host in filter(is_wanted, queue.hosts(lane)):
                yield _among(queue.line(lane, host), waiting)


def _among(jobs: Iterator[Job], names: Container[str]) -> Iterator[Job]:
    return (job for job in jobs if basename(job.path) in names)
