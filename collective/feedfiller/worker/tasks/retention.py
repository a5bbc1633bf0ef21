"""Deleting a folder's items that are past its retention period."""

from functools import partial

from collective.feedfiller.content.cleanup import delete_if_old, old_items
from collective.feedfiller.content.paths import content_at
from collective.feedfiller.pipeline import Pipeline
from collective.feedfiller.queueing.desk import current_desk
from collective.feedfiller.queueing.tasks import Task, Write


def expired_items(folder_path: str) -> list[str]:
    folder = content_at(folder_path)
    days = getattr(folder, "retention_days", None)
    return old_items(folder, days) if days else []


def due() -> list[Task]:
    return [
        RetentionTask(path)
        for path in current_desk().subscriptions.folders()
        if expired_items(path)
    ]


class RetentionTask(Task):
    def __init__(self, folder_path: str) -> None:
        self.key, self.path = (folder_path, "retention"), folder_path

    def read(self) -> None:
        self.expired = expired_items(self.path)

    async def run(self, pipeline: Pipeline) -> list[Write]:
        return [Write(partial(self._delete, path), self.give_up) for path in self.expired]

    def give_up(self, error: Exception) -> None:
        """The error has been logged, and the next round tries again."""

    def _delete(self, path: str) -> None:
        # A manager may just have lengthened the period.
        if days := getattr(content_at(self.path), "retention_days", None):
            delete_if_old(path, days)
