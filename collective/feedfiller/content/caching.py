"""Tells browsers and caching proxies that the worker has changed an item's page."""

from typing import Any

from DateTime import DateTime
from z3c.caching.purge import Purge
from zope.event import notify


def mark_modified(item: Any) -> None:
    """Give the item a new Last-Modified, and purge it after the commit. The caller reindexes."""
    # The header counts whole seconds, and an item is often filled in the second of its arrival.
    moment = max(DateTime().timeTime(), int(item.modified().timeTime()) + 1)
    item.setModificationDate(DateTime(moment))
    notify(Purge(item))
