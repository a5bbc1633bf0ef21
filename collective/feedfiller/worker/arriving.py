"""Makes the items of the entries that have waited for their page. See `content/arrivals.py`."""

from functools import partial
from posixpath import basename, dirname, split
from typing import Any

from collective.feedfiller.connecting import handover
from collective.feedfiller.connecting.ownfields import store_fields
from collective.feedfiller.content import arrivals
from collective.feedfiller.content.fillable import link_of
from collective.feedfiller.content.paths import content_at, path_of
from collective.feedfiller.errors import site_error
from collective.feedfiller.importing.state import Import
from collective.feedfiller.queueing.desk import current_desk, subscriptions_of
from collective.feedfiller.queueing.queue import Kind
from collective.feedfiller.queueing.tasks import Write
from collective.feedfiller.reasons import Reason
from collective.feedfiller.sources.changes import Candidate
from collective.feedfiller.worker.consuming import Consumer, announce_new_items


def arrival_at(path: str) -> arrivals.Arrival | None:
    """Return the arrival whose item will be at `path`, if there is one."""
    folder_path, name = split(path)
    return arrivals.arrivals_in(content_at(folder_path)).get(name)


def admit(path: str) -> Any:
    """Make the item of the arrival at `path`, and return it. A content rule may have moved it.

    Returns None if there is no such arrival, or if its item is gone at once.
    """
    (folder_path, name), queue = split(path), current_desk().queue
    if (arrival := arrivals.take(folder := content_at(folder_path), name)) is None:
        return None
    fills = [job for job in queue.on(path) if job.kind in (Kind.FILL, Kind.REFILL)]
    candidate = Candidate.from_dict(arrival["candidate"])
    consumer = Consumer(arrival["source"], arrival["prefix"], arrival["feed_title"], tuple)
    consumer.pages = arrival["pages"]
    item = consumer.add(folder, candidate, name=name)
    store_fields(folder, candidate.entry, consumer.source)
    announce_new_items(folder)
    if item is not None and link_of(item) == arrival["link"]:
        # The item has just been queued anew, but its page may be on its way for the earlier job.
        for job in fills:
            queue.add(job := job._replace(path=path_of(item)))
            if arrival["page"]:
                handover.keep_for(item, job, arrival["page"])
    return item


def admit_same_story(folder: Any, candidate: Candidate) -> None:
    """Make the item of each arrival that this entry has to be compared with."""
    for name in arrivals.sharing_keys(folder, candidate):
        admit(f"{path_of(folder)}/{name}")


def admission(path: str) -> Write:
    """Return the write that makes an arrival's item with its teaser, if its job is still queued."""
    return Write(lambda: current_desk().queue.on(path) and admit(path), partial(_leave, path))


def left_for_later(title: str, error: Exception) -> str:
    """Return what a feed's status says of an entry that could not be stored."""
    return Reason(
        "entry_put_off",
        "The entry “${title}” is left for the next poll: ${cause}",
        title=title,
        cause=error,
    )


def _leave(path: str, error: Exception) -> None:
    """A feed's arrival stays for the next poll to queue again. An import reports its own."""
    if (arrival := arrival_at(path)) is None:
        return
    for job in current_desk().queue.on(path):
        current_desk().queue.remove(job)
    folder = content_at(dirname(path))
    if arrival["feed"] == arrivals.IMPORTED:
        Import(folder).drop_arrival(basename(path), site_error(error))
    for feed in subscriptions_of(folder):
        if feed.source == arrival["feed"]:
            feed.problem = left_for_later(arrival["candidate"]["entry"]["title"], error)
