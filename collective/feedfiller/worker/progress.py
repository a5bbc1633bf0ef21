"""The work that waits in each folder, and calling it off."""

import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from posixpath import dirname
from typing import Any

from plone import api
from zope.component import getUtilitiesFor

from collective.feedfiller.content.arrivals import arrivals_in
from collective.feedfiller.content.paths import content_at, path_of
from collective.feedfiller.content.screened import waiting_in
from collective.feedfiller.errors import Refusal, Status
from collective.feedfiller.queueing import requests
from collective.feedfiller.queueing.desk import current_desk, desk_of, subscriptions_of
from collective.feedfiller.queueing.interfaces import IJobKind
from collective.feedfiller.queueing.pauses import Pause, Traffic
from collective.feedfiller.queueing.queue import Job, Kind, host_of
from collective.feedfiller.queueing.subscriptions import Subscription
from collective.feedfiller.queueing.tallies import Tally
from collective.feedfiller.reasons import Reason
from collective.feedfiller.worker.storing import store_refusal
from collective.feedfiller.worker.tasks.folders import EachItemTask

CANCEL = "cancel"
CANCELLED = Reason("cancelled", "Filling was cancelled before this item's turn.")


@dataclass
class Progress:
    """What is left to do in a folder, and what has come of the rest."""

    folder: Any
    jobs: list[Job]

    @property
    def tally(self) -> Tally:
        desk, path = current_desk(), path_of(self.folder)
        return desk.tallies.of(path) if desk.is_upgraded else Tally()

    @property
    def pauses(self) -> list[Pause]:
        """The pauses that hold up the folder's jobs."""
        return pauses_of(self.jobs)

    @property
    def total(self) -> int:
        folder = self.folder
        return folder.objectCount() + len(waiting_in(folder)) + len(arrivals_in(folder))

    @property
    def left(self) -> int:
        """Items that are next in line. While the folder is being gone through, that is all."""
        if not _folder_kinds().isdisjoint(job.kind for job in self.jobs):
            return self.total
        return len({job.path for job in self.jobs if not job.waiting})

    @property
    def retrying(self) -> int:
        return len({job.path for job in self.jobs if job.waiting})

    @property
    def cancelling(self) -> bool:
        return any(job.kind == CANCEL for job in self.jobs)


def progress_by_folder() -> list[Progress]:
    """Return the progress of each folder that has jobs."""
    folders = ((content_at(path), jobs) for path, jobs in _jobs_by_folder().items())
    return [Progress(folder, jobs) for folder, jobs in folders if folder is not None]


def progress_of(folder: Any) -> Progress:
    """Return one folder's progress."""
    return Progress(folder, _jobs_by_folder().get(path_of(folder), []))


def cancel(folder: Any) -> None:
    """Drop a folder's jobs and running polls. The worker then tells each item that waited."""
    current_desk().hold_worker()
    for job in progress_of(folder).jobs:
        if job.kind != Kind.PUBLICATION:  # Or a hidden folder's items would stay public.
            current_desk().queue.remove(job)
    for feed in subscriptions_of(folder):
        if feed.next_poll <= time.time():  # Its entries may be on their way.
            feed.cancelled, feed.next_poll = time.time(), time.time() + 60 * folder.interval
    requests.queue(folder, CANCEL, urgent=True)


def pauses_of(jobs: Iterable[Job]) -> list[Pause]:
    """Return the pauses that hold up any of these jobs."""
    return _pauses({(job.host, Traffic.of(job)) for job in jobs})


def pause_of_feed(feed: Subscription) -> Pause | None:
    """Return the pause of a feed's host, for its polls or for its articles."""
    host = host_of(feed.moved_to or feed.address)
    return next(iter(_pauses({(host, Traffic.FEEDS), (host, Traffic.ARTICLES)})), None)


def _pauses(wanted: set[tuple[str, str]]) -> list[Pause]:
    desk = current_desk()
    current = desk.pauses.current() if desk.is_upgraded else {}
    return [current[key] for key in sorted(wanted & current.keys())]


class CancelTask(EachItemTask):
    """Marks the items whose fill has been cancelled as failed."""

    def visit(self, item: Any) -> None:
        queue = current_desk().queue
        for job in queue.on(path_of(item)):
            if job.due <= self.job.due:  # It was committed just as the work was cancelled.
                queue.remove(job)
        if queue.on(path_of(item)):
            return
        if item.fill_status == Status.PENDING:
            store_refusal(item, Refusal(CANCELLED), None)
        elif item.next_try:
            item.next_try = None


def _jobs_by_folder() -> dict[str, list[Job]]:
    """Without the site's own jobs, such as fetching shared rules."""
    desk, folder_kinds, jobs = desk_of(api.portal.get()), _folder_kinds(), defaultdict(list)
    for job in desk.queue if desk else ():
        if job.path != "/":
            jobs[job.path if job.kind in folder_kinds else dirname(job.path)].append(job)
    return jobs


def _folder_kinds() -> set[str]:
    """The kinds of job whose path is a folder's own."""
    return {
        kind
        for kind, task in getUtilitiesFor(IJobKind)
        if isinstance(task, type) and issubclass(task, EachItemTask)
    }
