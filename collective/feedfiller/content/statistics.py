"""Counts how many items were filled, and how many failed, on each day."""

from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from BTrees.Length import Length
from BTrees.OOBTree import OOBTree
from plone import api
from zope.annotation.interfaces import IAnnotations

from collective.feedfiller.content.dates import site_zone

KEY = "collective.feedfiller.statistics"
DAYS = 30


class Day(NamedTuple):
    """One day's counts."""

    date: date
    filled: int
    failed: int


def last_days(count: int) -> list[Day]:
    """Return the counts of so many days, up to today."""
    counters = IAnnotations(api.portal.get()).get(KEY, {})

    def counted(day: date, outcome: str) -> int:
        return counters.get((day.isoformat(), outcome), Length())()

    days = (_today() - timedelta(ago) for ago in reversed(range(count)))
    return [Day(day, counted(day, "filled"), counted(day, "failed")) for day in days]


def count(outcome: Literal["filled", "failed"]) -> None:
    """Add one to today's count. Two transactions that do so do not conflict."""
    start_counting().setdefault((_today().isoformat(), outcome), Length()).change(1)


def start_counting() -> OOBTree:
    """Return the site's counters, which are made if they are missing."""
    annotations = IAnnotations(api.portal.get())
    if KEY not in annotations:
        annotations[KEY] = OOBTree()
    return annotations[KEY]


def stop_counting() -> None:
    """Delete the site's counters."""
    IAnnotations(api.portal.get()).pop(KEY, None)


def _today() -> date:
    return datetime.now(ZoneInfo(site_zone())).date()
