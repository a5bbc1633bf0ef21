"""Deletes a folder's items that are past its retention period."""

from collections.abc import Iterator
from functools import partial

from collective.feedfiller.content.paths import content_at
from collective.feedfiller.pipeline import Pipeline
from collective.feedfiller.queueing.desk import current_desk
from collective.feedfiller.queueing.tasks import Task, Write
from collective.feedfiller.worker.retention import delete_if_old, may_be_deleted, old_items


def due() -> list[Task]:
    """Return a task for each folder that has something to delete."""
    folders = current_desk().subscriptions.folders()
    return [RetentionTask(path) for path in folders if any(_expired_items(path))]


class RetentionTask(Task):
    """Deletes the old items of one folder."""

    def __init__(self, folder_path: str) -> None:
        self.key, self.path = (folder_path, "retention"), folder_path

    def read(self) -> None:
        folder = content_at(self.path)
        self.old = list(old_items(folder, folder.retention_days))

    async def run(self, pipeline: Pipeline) -> list[Write]:
        return [Write(partial(self._delete, path), self.give_up) for path in self.old]

    def give_up(self, error: Exception) -> None:
        """The error has been logged, and the next round tries again."""

    def _delete(self, path: str) -> None:
        # A manager may just have lengthened the period.
        if days := getattr(content_at(self.path), "retention_days", None):
            delete_if_old(path, days)


def _expired_items(folder_path: str) -> Iterator[str]:
    folder = content_at(folder_path)
    if days := getattr(folder, "retention_days", None):
        yield from (path for path in old_items(folder, days) if may_be_deleted(path, days))
