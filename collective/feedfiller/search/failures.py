"""What goes wrong: items that have no article, by host and reason, and feeds."""

from typing import Any, NamedTuple

from plone import api
from plone.indexer import indexer

from collective.feedfiller.content.fillable import IFillable, source_of
from collective.feedfiller.errors import Status
from collective.feedfiller.queueing import requests
from collective.feedfiller.queueing.desk import current_desk
from collective.feedfiller.queueing.subscriptions import Subscription
from collective.feedfiller.search.selection import Selection

# Only items in trouble are in it, so it costs the others nothing.
INDEX = "fill_failure"


class Failure(NamedTuple):
    """The items of one host that have failed for one reason. `key` is their index value."""

    key: str
    host: str
    reason: str
    items: int


def failure_of(item: Any) -> str | None:
    """Return the host and reason under which a failed or blocked item is indexed, or None."""
    if item.fill_status in (Status.FAILED, Status.BLOCKED):
        return f"{source_of(item)} {item.fill_reason or ''}"
    return None


fill_failure = indexer(IFillable)(failure_of)


def failures() -> list[Failure]:
    """Return the groups of failed items, the largest first."""
    counts = Selection.inside(api.portal.get()).matching(INDEX, bool).counts(INDEX)
    groups = sorted(counts.items(), key=lambda group: (-group[1], group[0]))
    parts = ((key, key.partition(" "), items) for key, items in groups)
    return [Failure(key, host, reason, items) for key, (host, _, reason), items in parts]


def stored_reason(group: Failure) -> str:
    """Return the group's reason as its items have it, with its code. The index has only English."""
    brains = api.portal.get_tool("portal_catalog").unrestrictedSearchResults({INDEX: group.key})
    return (brains and brains[0]._unrestrictedGetObject().fill_reason) or group.reason


def feeds_in_trouble() -> list[Subscription]:
    """Return the feeds whose last poll failed, those that fail longest first."""
    troubled = (feed for feed in current_desk().subscriptions if feed.problem)
    return sorted(troubled, key=lambda feed: -feed.failures)


def retry(key: str | None) -> int:
    """Queue the items of one group, or with None of all. Return their number."""
    keys = [group.key for group in failures()] if key is None else [key]
    catalog = api.portal.get_tool("portal_catalog")
    brains = catalog.unrestrictedSearchResults({INDEX: keys}) if keys else ()
    for brain in brains:
        requests.fill(brain._unrestrictedGetObject())
    return len(brains)
