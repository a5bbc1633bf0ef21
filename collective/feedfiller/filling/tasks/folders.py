"""Refilling a whole folder."""

from functools import partial
from posixpath import join

from collective.feedfiller.content import rawpages
from collective.feedfiller.content.fillable import IFillable
from collective.feedfiller.filling import requests
from collective.feedfiller.filling.desk import content_at
from collective.feedfiller.filling.queue import Kind
from collective.feedfiller.filling.tasks.base import Write
from collective.feedfiller.filling.tasks.jobs import JobTask
from collective.feedfiller.pipeline import Pipeline


class FolderTask(JobTask):
    """Queues each item of a folder, which would take a request too long."""

    def read(self) -> None:
        self.names = list(content_at(self.job.path).objectIds())

    async def run(self, pipeline: Pipeline) -> list[Write]:
        writes = [Write(partial(self.queue, name), lambda error: None) for name in self.names]
        return [*writes, self.finish(lambda folder: None)]

    def queue(self, name: str) -> None:
        item = content_at(join(self.job.path, name))
        if not IFillable.providedBy(item):
            return
        if self.job.kind == Kind.FILL_ALL:
            requests.fill(item)
        elif rawpages.has_pages(item):
            requests.refill(item)
