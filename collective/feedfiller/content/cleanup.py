"""Deleting old items. The folder's ledger keeps them from coming back."""

from datetime import UTC, datetime, timedelta
from typing import Any

from Acquisition import aq_parent
from DateTime import DateTime
from plone import api

from collective.feedfiller.content.item import ITEM_TYPE
from collective.feedfiller.content.paths import content_at, path_of_brain


def old_items(container: Any, days: float) -> list[str]:
    """The paths of the items below `container` whose entry came out more than `days` ago."""
    brains = api.portal.get_tool("portal_catalog").unrestrictedSearchResults(
        portal_type=ITEM_TYPE,
        path="/".join(container.getPhysicalPath()),
        article_date={"query": DateTime() - days, "range": "max"},
    )
    return list(map(path_of_brain, brains))


def delete_if_old(path: str, days: float) -> bool:
    """An item that its feed has updated since then stays, and so does one that is being edited."""
    item = content_at(path)
    if item is None or item.wl_isLocked():
        return False
    # An item that no feed has dated, such as an old article added by hand, counts from its arrival.
    latest = item.entry_updated or item.entry_date or item.created().asdatetime()
    if timedelta(0) < datetime.now(UTC) - latest < timedelta(days):
        return False
    aq_parent(item)._delObject(item.getId())
    return True
