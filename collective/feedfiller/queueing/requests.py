"""Asking the worker for something. These calls only take a note, and return at once."""

import time
from posixpath import dirname
from typing import Any

from collective.feedfiller.content import arrivals, images, screened
from collective.feedfiller.content.feeddetails import details_of
from collective.feedfiller.content.fillable import link_of
from collective.feedfiller.content.origin import origin_of, remember
from collective.feedfiller.content.paths import path_of
from collective.feedfiller.errors import Status
from collective.feedfiller.interfaces import IFeedItem
from collective.feedfiller.queueing.desk import current_desk
from collective.feedfiller.queueing.queue import SPARE_TIME, URGENT, Job, Kind, host_of
from collective.feedfiller.queueing.subscriptions import Subscription
from collective.feedfiller.sources.lines import read_lines

# Before the key of an entry that waits, as the last part of its job's path. No id starts so.
ENTRY = "@@entry-"


def update(folder: Any, *, afresh: bool = False) -> None:
    """Poll the folder's feeds, but no paused one. With `afresh`, read even unchanged ones."""
    for subscription in follow(folder):
        if not subscription.paused:
            subscription.next_poll = time.time()
        if afresh:
            subscription.validators = ()
    resume_waiting(folder)


def follow(folder: Any) -> tuple[Subscription, ...]:
    """Have the worker follow the folder's feeds as they are now. Only new ones are polled."""
    subscriptions, path = current_desk().subscriptions, path_of(folder)
    subscriptions.follow(path, read_lines(folder.feeds or ()))
    for subscription in subscriptions.of(path):
        subscription.set_paused(details_of(folder, subscription.address).paused)
    return subscriptions.of(path)


def screen(folder: Any, key: str) -> None:
    """Have the article of one of the folder's waiting entries read, unless that is queued."""
    lane = path_of(folder)
    if not current_desk().queue.on(path := f"{lane}/{ENTRY}{key}"):
        queue_at(path, Kind.SCREEN, lane, screened.waiting_in(folder)[key]["link"])


def resume_waiting(folder: Any) -> None:
    """Queue the entries that wait without a job, as after a cancel, a move, a copy or an import."""
    for key in screened.waiting_in(folder):
        screen(folder, key)
    desk, lane = current_desk(), path_of(folder)
    followed = {feed.source for feed in desk.subscriptions.of(lane)}
    for name, arrival in list(arrivals.arrivals_in(folder).items()):
        if desk.queue.on(f"{lane}/{name}"):
            continue
        if arrival["feed"] in followed or arrival["feed"] == arrivals.IMPORTED:
            fill_arrival(folder, name)
        else:  # As after someone has cancelled a feed's backlog, and removed the feed.
            arrivals.discard(folder, name)


def fill_arrival(folder: Any, name: str) -> None:
    """Have the page of one of the folder's arrivals fetched, or flayed if a file has brought it."""
    lane, arrival = path_of(folder), arrivals.arrivals_in(folder)[name]
    if arrival["pages"]:
        queue_at(f"{lane}/{name}", Kind.REFILL, lane)
    else:
        queue_at(f"{lane}/{name}", Kind.FILL, lane, arrival["link"])


def fill(item: Any, *, urgent: bool = False) -> None:
    """Fetch the item's page, and any enclosures that are still to be saved."""
    link = link_of(item)
    remember(item, link=link, is_from_a_file=False)
    queue(item, Kind.FILL, link, urgent)
    fetch_enclosures(item)


def refill(item: Any, *, urgent: bool = False) -> None:
    """Flay the item's stored page again."""
    queue(item, Kind.REFILL, urgent=urgent)


def fill_all(folder: Any) -> None:
    """Fetch the page of each of the folder's items again."""
    queue(folder, Kind.FILL_ALL, urgent=True)


def refill_all(folder: Any) -> None:
    """Flay the stored page of each of the folder's items again."""
    queue(folder, Kind.REFILL_ALL, urgent=True)


def resume(item: Any) -> None:
    """Queue what the item still needs, as when it is a copy of one that was waiting."""
    if item.fill_status == Status.PENDING or item.next_try:
        (refill if origin_of(item).is_from_a_file else fill)(item)
    else:
        fetch_enclosures(item)


def missing_enclosures(item: Any) -> list[str]:
    """Return the addresses of the enclosures that have not been dealt with."""
    dealt_with = dict(origin_of(item).enclosures)
    return [url for url in item.enclosures if url not in dealt_with]


def fetch_enclosures(item: Any) -> None:
    """Save the item's enclosures that are still missing."""
    if IFeedItem.providedBy(item) and (missing := missing_enclosures(item)):
        queue(item, Kind.ENCLOSURES, missing[0])


def fetch_images(item: Any) -> None:
    """Keep copies of the item's images that are still missing."""
    may_fetch = IFeedItem.providedBy(item) and not origin_of(item).is_from_a_file
    if may_fetch and (missing := images.missing(item)):
        queue_for_spare_time(item, Kind.IMAGES, missing[0])


def queue(content: Any, kind: str, url: str = "", urgent: bool = False) -> None:
    """Queue a job for content. `kind` names an IJobKind, and `url` is what it will fetch."""
    path = path_of(content)
    queue_at(path, kind, URGENT if urgent else dirname(path), url)


def queue_for_spare_time(content: Any, kind: str, url: str) -> None:
    """Queue a job that gives way to fills."""
    path = path_of(content)
    queue_at(path, kind, SPARE_TIME + dirname(path), url)


def queue_at(path: str, kind: str, lane: str, url: str = "") -> None:
    """Queue a job by path, for content that need not be loaded."""
    current_desk().queue.add(Job(path, kind, lane, host_of(url), time.time()))
