"""A detail page on its way from the poll that fetched it to the job that fills its item.

It is no raw page yet: it may turn out worse than the one that the item has.
"""

from typing import Any

from zope.annotation.interfaces import IAnnotations

from collective.feedfiller.content import rawpages
from collective.feedfiller.content.fillable import link_of
from collective.feedfiller.content.ledger import Ledger
from collective.feedfiller.content.paths import path_of
from collective.feedfiller.fetching.response import Response
from collective.feedfiller.pipeline.detailpages import DetailPages
from collective.feedfiller.queueing.desk import current_desk
from collective.feedfiller.queueing.queue import Job, Kind
from collective.feedfiller.sources.entry import Entry

KEY = "collective.feedfiller.handover"


def hand_over(folder: Any, entry: Entry, pages: DetailPages) -> None:
    """Give the entry's detail page to its item, if that is about to be filled."""
    page = pages.page_at(entry.link)
    item = Ledger(folder).item(entry.keys) if page else None
    if page is None or item is None or link_of(item) != entry.link:
        return
    for job in current_desk().queue.on(path_of(item)):
        if job.kind == Kind.FILL and not job.waiting:
            keep_for(item, job, rawpages.stored(rawpages.zipped(page)))


def keep_for(item: Any, job: Job, stored_page: dict[str, Any]) -> None:
    """Keep a page on the item, for this job to fill it from."""
    IAnnotations(item)[KEY] = job.due, stored_page


def page_for(item: Any, job: Job) -> Response | None:
    """Return the page that was handed over for this job. A later job fetches a fresh one."""
    due, page = IAnnotations(item).get(KEY, (None, None))
    return rawpages.loaded(page) if due == job.due else None


def discard(item: Any) -> None:
    """Drop the item's handed-over page, if it has one."""
    IAnnotations(item).pop(KEY, None)
