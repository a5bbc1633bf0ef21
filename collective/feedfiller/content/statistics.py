"""How many items were filled, and how many failed, on each day."""

from datetime import date, timedelta
from typing import Any, NamedTuple

from BTrees.Length import Length
from BTrees.OOBTree import OOBTree
from plone import api
from zope.annotation.interfaces import IAnnotations

from collective.feedfiller.search.failures import INDEX, failure_of
from collective.feedfiller.search.selection import indexed

KEY = "collective.feedfiller.statistics"
DAYS = 30


class Day(NamedTuple):
    date: date
    filled: int
    failed: int


def last_days(count: int) -> list[Day]:
    counters = IAnnotations(api.portal.get()).get(KEY, {})

    def counted(day: date, outcome: str) -> int:
        return counters.get((day.isoformat(), outcome), Length())()

    days = (date.today() - timedelta(ago) for ago in reversed(range(count)))
    return [Day(day, counted(day, "filled"), counted(day, "failed")) for day in days]


def item_filled(item: Any, event: Any) -> None:
    _count("filled")


def item_not_filled(item: Any, event: Any) -> None:
    """An item counts once, however often it is tried."""
    record = api.portal.get_tool("portal_catalog").getrid("/".join(item.getPhysicalPath()))
    if failure_of(item) and (record is None or record not in indexed(INDEX)):
        _count("failed")
    item.reindexObject(idxs=[INDEX])


def start_counting() -> OOBTree:
    annotations = IAnnotations(api.portal.get())
    if KEY not in annotations:
        annotations[KEY] = OOBTree()
    return annotations[KEY]


def stop_counting() -> None:
    IAnnotations(api.portal.get()).pop(KEY, None)


def _count(outcome: str) -> None:
    # Two transactions that change one Length do not conflict.
    start_counting().setdefault((date.today().isoformat(), outcome), Length()).change(1)
