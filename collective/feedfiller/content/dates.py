"""An item's date, and the time zone in which dates are shown."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from DateTime import DateTime
from plone import api

from collective.feedfiller.interfaces import IFeedItem


def article_date_of(item: Any) -> DateTime:
    """Return when the story came out. On a feed item, an editor corrects it as `effective`."""
    if not IFeedItem.providedBy(item):
        return first_possible_date([item.published], item)
    return item.effective_date or first_possible_date([item.entry_date, item.published], item)


def is_dated(item: Any) -> bool:
    """Tell whether the item's date is the story's own, and not just the time of its arrival."""
    return int(article_date_of(item).timeTime()) != int(item.created().timeTime())


def is_possible(date: datetime | None, item: Any) -> bool:
    """Tell whether a story can have come out at `date`, given when its item arrived."""
    return date is not None and date.year > 1970 and date.timestamp() <= item.created().timeTime()


def first_possible_date(dates: Iterable[datetime | None], item: Any) -> DateTime:
    """Return the first of `dates` that can be right, or else the item's arrival.

    It is in the server's time zone, since Plone reads `effective` as if it were.
    """
    times = (date.timestamp() for date in dates if date and is_possible(date, item))
    return DateTime(int(next(times, item.created().timeTime())))


def site_zone() -> str:
    """Return the name of the time zone that is set in Plone's date and time settings."""
    return api.portal.get_registry_record("plone.portal_timezone", default=None) or "UTC"


def localized(moment: DateTime | datetime | float, with_time: bool = False) -> str:
    """Return a date as the reader's language writes it, in the site's time zone."""
    stamp = moment.timestamp() if isinstance(moment, datetime) else float(moment)
    # Plone would convert any zone to the server's, so it gets the site's clock time as that.
    clock = DateTime(*DateTime(stamp, site_zone()).parts()[:5])
    return api.portal.get_localized_time(clock, long_format=with_time)
