"""The work that waits in each folder, and calling it off."""

from collections import defaultdict
from dataclasses import dataclass
from posixpath import dirname
from typing import Any

from plone import api

from collective.feedfiller.errors import Refusal, Status
from collective.feedfiller.filling import requests
from collective.feedfiller.filling.desk import content_at, current_desk, desk_of, path_of
from collective.feedfiller.filling.queue import Job, Kind
from collective.feedfiller.filling.storing import store_refusal
from collective.feedfiller.filling.tasks.folders import EachItemTask

CANCEL = "cancel"
CANCELLED = "Filling was cancelled before this item's turn."
# The jobs whose path is a folder's own.
FOLDER_KINDS = (Kind.FILL_ALL, Kind.REFILL_ALL, "apply settings", CANCEL)


@dataclass
class Progress:
    folder: Any
    jobs: list[Job]

    @property
    def total(self) -> int:
        return self.folder.objectCount()

    @property
    def left(self) -> int:
        """Items that are next in line. While the folder is being gone through, that is all."""
        if any(job.kind in FOLDER_KINDS for job in self.jobs):
            return self.total
        return len({job.path for job in self.jobs if not job.waiting})

    @property
    def retrying(self) -> int:
        return len({job.path for job in self.jobs if job.waiting})

    @property
    def cancelling(self) -> bool:
        return any(job.kind == CANCEL for job in self.jobs)


def progress_by_folder() -> list[Progress]:
    jobs = defaultdict(list)
    for job in current_desk().queue:
        jobs[_folder_of(job)].append(job)
    folders = ((content_at(path), found) for path, found in jobs.items() if path)
    return [Progress(folder, found) for folder, found in folders if folder is not None]


def progress_of(folder: Any) -> Progress:
    desk, path = desk_of(api.portal.get()), path_of(folder)
    return Progress(folder, [job for job in desk.queue if _folder_of(job) == path] if desk else [])


def cancel(folder: Any) -> None:
    """The work stops at once. The worker then tells each item that was waiting."""
    for job in progress_of(folder).jobs:
        current_desk().queue.remove(job)
    requests.queue(folder, CANCEL, urgent=True)


class CancelTask(EachItemTask):
    def visit(self, item: Any) -> None:
        if current_desk().queue.on(path_of(item)):
            return
        if item.fill_status == Status.PENDING:
            store_refusal(item, Refusal(CANCELLED), None)
        elif item.next_try:
            item.next_try = None


def _folder_of(job: Job) -> str | None:
    """None for the site's own jobs, such as fetching shared rules."""
    if job.kind in FOLDER_KINDS:
        return job.path
    return None if job.path == "/" else dirname(job.path)
