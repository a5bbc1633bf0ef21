"""For scripts and other add-ons.

These calls do their work before they return, waiting for the network if they must, and leave the
commit to you. A view should use `collective.feedfiller.queueing.requests`, which only queues work.
"""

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

_PAGES_IN_MEMORY = 50


def collect(folder: Any) -> None:
    """Take the folder's new entries all the way to filled items, as the worker would.

    Raises InvalidParameterError if `folder` is no feed folder.
    """
    # 1. Read each feed. A new entry becomes an item, and the item's fill is queued.
    update(folder)
    items = list(folder.objectValues())
    # 2. Fetch each page, flay and sanitize it, and store the article on its item.
    _run_jobs(items, Kind.FILL, Kind.REFILL)
    # 3. Keep the images and the enclosures.
    _run_jobs(items, Kind.IMAGES, Kind.ENCLOSURES)


def update(folder: Any) -> None:
    """Poll the folder's feeds. New entries become items, which are queued to be filled.

    Raises InvalidParameterError if `folder` is no feed folder.
    """
    _require(folder, IFeedsContainer, "a feed folder")
    requests.update(folder)
    subscriptions = current_desk().subscriptions.of(path_of(folder))
    run_now([PollTask(subscription) for subscription in subscriptions if not subscription.paused])
    lane, queue = path_of(folder), current_desk().queue
    if waiting := [f"{lane}/{name}" for name in arrivals_in(folder)]:  # From the worker's polls.
        run_now([AdmitTask(waiting)])
    jobs = (job for host in queue.hosts(lane) for job in queue.line(lane, host))
    screenings = [job for job in jobs if job.kind == Kind.SCREEN]
    for start in range(0, len(screenings), _PAGES_IN_MEMORY):
        run_now(list(map(task_for, screenings[start : start + _PAGES_IN_MEMORY])))


def fill(item: Any) -> None:
    """Fetch and store the item's article and files. `item.fill_status` says how it went.

    Raises InvalidParameterError if `item` lacks the behavior.
    """
    _require(item, IFillable, "an item with the behavior collective.feedfiller.fillable")
    requests.fill(item)
    _run_jobs([item], *Kind)


def refill(item: Any) -> None:
    """Flay the item's stored page again, without the network.

    Raises InvalidParameterError if `item` lacks the behavior or a stored page.
    """
    _require(item, IFillable, "an item with the behavior collective.feedfiller.fillable")
    if not rawpages.has_pages(item):
        raise InvalidParameterError(f"{item!r} has no stored page. Call fill() to fetch it.")
    requests.refill(item)
    _run_jobs([item], Kind.REFILL)


def raw_page(item: Any) -> Response | None:
    """Return the stored page with its `content`, `url`, `headers` and `fetched`, or None."""
    return next(rawpages.read(item), None)


def _run_jobs(items: list[Any], *kinds: Kind) -> None:
    queue, paths, tried = current_desk().queue, list(map(path_of, items)), set()

    def ready() -> list[Job]:
        jobs = (job for path in paths for job in queue.on(path))
        return [job for job in jobs if job.kind in kinds and not (job.waiting or job in tried)]

    # One job may queue the next, as for each enclosure.
    while jobs := ready():
        run_now(list(map(task_for, jobs)))
        tried.update(jobs)


def _require(content: Any, interface: Any, what: str) -> None:
    if not interface.providedBy(content):
        raise InvalidParameterError(f"{content!r} is not {what}.")
