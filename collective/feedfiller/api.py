"""For scripts and other add-ons.

These calls do their work before they return, waiting for the network if they must, and leave the
commit to you. A view should use `collective.feedfiller.queueing.requests`, which only queues work.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count
from operator import attrgetter
from typing import Any

from plone.api.exc import InvalidParameterError

from collective.feedfiller.content import rawpages
from collective.feedfiller.content.arrivals import arrivals_in
from collective.feedfiller.content.fillable import IFillable
from collective.feedfiller.content.paths import path_of
from collective.feedfiller.fetching.response import Response
from collective.feedfiller.interfaces import IFeedsContainer
from collective.feedfiller.queueing import requests
from collective.feedfiller.queueing.desk import current_desk
from collective.feedfiller.queueing.jobs import task_for
from collective.feedfiller.queueing.queue import Job, Kind
from collective.feedfiller.worker.network import run_now
from collective.feedfiller.worker.tasks.arrivals import AdmitTask
from collective.feedfiller.worker.tasks.polls import PollTask


def collect(folder: Any) -> None:
    """Take the folder's new entries all the way to filled items, as the worker would.

    Raises InvalidParameterError if `folder` is no feed folder.
    """
    # 1. Read each feed. A new entry is noted as an arrival, and its fill is queued.
    _poll(folder, may_wait=True)
    jobs = partial(current_desk().queue.inside, path_of(folder))
    # 2. Fetch each page, flay and sanitize it, and make the item with its article.
    _run_jobs(jobs, Kind.SCREEN, Kind.FILL, Kind.REFILL)
    _admit(folder)  # Where a host has asked for a pause, the items get their teasers for now.
    # 3. Keep the images and the enclosures.
    _run_jobs(jobs, Kind.IMAGES, Kind.ENCLOSURES)


def update(folder: Any) -> None:
    """Poll the folder's feeds. New entries become items, which are queued to be filled.

    Raises InvalidParameterError if `folder` is no feed folder.
    """
    _poll(folder, may_wait=False)
    _admit(folder)  # From the worker's polls.
    _run_jobs(partial(current_desk().queue.inside, path_of(folder)), Kind.SCREEN)


def fill(item: Any) -> None:
    """Fetch and store the item's article and files. `item.fill_status` says how it went.

    Raises InvalidParameterError if `item` lacks the behavior.
    """
    _require(item, IFillable, "an item with the behavior collective.feedfiller.fillable")
    requests.fill(item)
    _run_jobs(partial(current_desk().queue.on, path_of(item)), *Kind)


def refill(item: Any) -> None:
    """Flay the item's stored page again, without the network.

    Raises InvalidParameterError if `item` lacks the behavior or a stored page.
    """
    _require(item, IFillable, "an item with the behavior collective.feedfiller.fillable")
    if not rawpages.has_pages(item):
        raise InvalidParameterError(f"{item!r} has no stored page. Call fill() to fetch it.")
    requests.refill(item)
    _run_jobs(partial(current_desk().queue.on, path_of(item)), Kind.REFILL)


def raw_page(item: Any) -> Response | None:
    """Return the stored page with its `content`, `url`, `headers` and `fetched`, or None."""
    return next(rawpages.read(item), None)


def _poll(folder: Any, may_wait: bool) -> None:
    _require(folder, IFeedsContainer, "a feed folder")
    requests.update(folder)
    feeds = current_desk().subscriptions.of(path_of(folder))
    run_now([PollTask(feed, may_wait) for feed in feeds if not feed.paused])


def _admit(folder: Any) -> None:
    if waiting := [f"{path_of(folder)}/{name}" for name in arrivals_in(folder)]:
        run_now([AdmitTask(waiting)])


def _run_jobs(queued: Callable[[], Iterable[Job]], *kinds: Kind) -> None:
    tried: set[Job] = set()

    def ready() -> list[Job]:
        """Hosts take turns, so that the few jobs in hand do not all wait for one."""
        jobs = (job for job in queued() if job.kind in kinds and not (job.waiting or job in tried))
        turns: dict[str, Iterator[int]] = defaultdict(count)
        return sorted(sorted(jobs, key=attrgetter("due")), key=lambda job: next(turns[job.host]))

    # One job may queue the next, as for each enclosure.
    while jobs := ready():
        run_now(map(task_for, jobs))
        tried.update(jobs)


def _require(content: Any, interface: Any, what: str) -> None:
    if not interface.providedBy(content):
        raise InvalidParameterError(f"{content!r} is not {what}.")
