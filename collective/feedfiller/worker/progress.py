"""The work that waits in each folder, and calling it off."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice, product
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
from collective.feedfiller.queueing.queue import SPARE_TIME, URGENT, Group, Job, Kind, host_of
from collective.feedfiller.queueing.subscriptions import Subscription
from collective.feedfiller.queueing.tallies import Tally
from collective.feedfiller.reasons import Reason
from collective.feedfiller.worker.storing import store_refusal
from collective.feedfiller.worker.tasks.folders import EachItemTask

CANCEL = "cancel"
CANCELLED = Reason("cancelled", "Filling was cancelled before this item's turn.")
# At the head of a line of the queue, to tell whether it has jobs of some kind.
JOBS_LOOKED_AT = 100


@dataclass
class Progress:
    """What is left to do in a folder, and what has come of the rest."""

    folder: Any
    # The jobs that go through the whole folder, and how many jobs its items have.
    own_jobs: list[Job]
    counts: Counter[Group]

    @property
    def tally(self) -> Tally:
        desk, path = current_desk(), path_of(self.folder)
        return desk.tallies.of(path) if desk.is_upgraded else Tally()

    @property
    def pauses(self) -> list[Pause]:
        """The pauses that hold up the folder's jobs."""
        desk, path = current_desk(), path_of(self.folder)
        hosts = {host for host, _ in desk.pauses.current()} if desk.is_upgraded else set()
        if not hosts:
            return []
        lines = [desk.queue.line(*one) for one in product([path, SPARE_TIME + path, URGENT], hosts)]
        jobs = chain(*(islice(one, JOBS_LOOKED_AT) for one in [*lines, desk.queue.inside(path)]))
        return pauses_of(job for job in jobs if job.group.folder == path)

    @property
    def total(self) -> int:
        folder = self.folder
        return folder.objectCount() + len(waiting_in(folder)) + len(arrivals_in(folder))

    @property
    def left(self) -> int:
        """Items that are next in line. While the folder is being gone through, that is all."""
        return self.total if self.own_jobs else self._items(waiting=False)

    @property
    def retrying(self) -> int:
        return self._items(waiting=True)

    @property
    def cancelling(self) -> bool:
        return any(job.kind == CANCEL for job in self.own_jobs)

    def _items(self, waiting: bool) -> int:
        """An item's enclosures are queued beside its other job, so they are not added to those."""
        jobs = Counter({one.kind: n for one, n in self.counts.items() if one.waiting == waiting})
        enclosures = jobs.pop(Kind.ENCLOSURES, 0)
        return min(max(jobs.total(), enclosures), self.total)


def progress_by_folder() -> list[Progress]:
    """Return the progress of each folder that has jobs."""
    counts, feed_folders = _counts_by_folder(), current_desk().subscriptions.folders()
    paths = sorted({*counts, *filter(_jobs_of_folder, feed_folders)})
    folders = ((content_at(path), _jobs_of_folder(path), counts[path]) for path in paths)
    return [Progress(*values) for values in folders if values[0] is not None]


def progress_of(folder: Any) -> Progress:
    """Return one folder's progress."""
    path = path_of(folder)
    return Progress(folder, _jobs_of_folder(path), _counts_by_folder()[path])


def cancel(folder: Any) -> None:
    """Drop a folder's jobs and running polls. The worker then tells each item that waited."""
    current_desk().hold_worker()
    path, others = path_of(folder), _folder_kinds()
    of_items = (job for job in current_desk().queue.inside(path) if job.kind not in others)
    for job in [*_jobs_of_folder(path), *of_items]:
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


def _jobs_of_folder(path: str) -> list[Job]:
    desk = desk_of(api.portal.get())
    jobs = desk.queue.on(path) if desk and path != "/" else []
    return [job for job in jobs if job.kind in _folder_kinds()]


def _counts_by_folder() -> dict[str, Counter[Group]]:
    """Of the items' jobs. The site's own, such as fetching shared rules, are left out."""
    counts: dict[str, Counter[Group]] = defaultdict(Counter)
    if desk := desk_of(api.portal.get()):
        others = _folder_kinds()
        of_the_site = Counter(job.group for job in desk.queue.on("/"))
        for group, count in (desk.queue.counts() - of_the_site).items():
            if group.kind not in others:
                counts[group.folder][group] = count
    return counts


def _folder_kinds() -> set[str]:
    """The kinds of job whose path is a folder's own."""
    return {
        kind
        for kind, task in getUtilitiesFor(IJobKind)
        if isinstance(task, type) and issubclass(task, EachItemTask)
    }
