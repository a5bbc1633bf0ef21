"""For scripts and other add-ons.

These calls do their work before they return, waiting for the network if they must, and leave the
commit to you. A view should use `collective.feedfiller.queueing.requests`, which only queues work.
"""

from typing import Any

from plone.api.exc import InvalidParameterError

from collective.feedfiller.content import rawpages
from collective.feedfiller.content.fillable import IFillable
from collective.feedfiller.content.paths import path_of
from collective.feedfiller.fetching.response import Response
from collective.feedfiller.interfaces import IFeedsContainer
from collective.feedfiller.queueing import requests
from collective.feedfiller.queueing.desk import current_desk
from collective.feedfiller.queueing.jobs import task_for
from collective.feedfiller.queueing.queue import Kind
from collective.feedfiller.worker.network import run_now
from collective.feedfiller.worker.tasks.polls import PollTask


def update(folder: Any) -> None:
    """Poll the folder's feeds. New entries become items, which are queued to be filled."""
    _require(folder, IFeedsContainer, "a feed folder")
    requests.update(folder)
    subscriptions = current_desk().subscriptions.of(path_of(folder))
    run_now([PollTask(subscription) for subscription in subscriptions])


def fill(item: Any) -> None:
    """Fetch and store the item's article and files. `item.fill_status` says how it went."""
    _require(item, IFillable, "an item with the behavior collective.feedfiller.fillable")
    requests.fill(item)
    queue, tried = current_desk().queue, set()
    # One job may queue the next, as for each enclosure.
    while jobs := [job for job in queue.on(path_of(item)) if not (job.waiting or job in tried)]:
        run_now(list(map(task_for, jobs)))
        tried.update(jobs)


def refill(item: Any) -> None:
    """Flay the item's stored page again, without the network."""
    _require(item, IFillable, "an item with the behavior collective.feedfiller.fillable")
    if not rawpages.has_pages(item):
        raise InvalidParameterError(f"{item!r} has no stored page. Call fill() to fetch it.")
    requests.refill(item)
    jobs = current_desk().queue.on(path_of(item))
    run_now([task_for(job) for job in jobs if job.kind == Kind.REFILL])


def raw_page(item: Any) -> Response | None:
    """The stored page, with its `content` (the exact bytes), `url`, `headers` and `fetched`."""
    return next(rawpages.read(item), None)


def _require(content: Any, interface: Any, what: str) -> None:
    if not interface.providedBy(content):
        raise InvalidParameterError(f"{content!r} is not {what}.")
