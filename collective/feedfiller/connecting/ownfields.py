"""The fields that a connector gives an item beyond the usual ones."""

from typing import Any

from zope.annotation.interfaces import IAnnotations

from collective.feedfiller.content.ledger import Ledger
from collective.feedfiller.content.origin import origin_of
from collective.feedfiller.sources.entry import Entry

KEY = "collective.feedfiller.fields"


def fields_of(item: Any) -> dict[str, Any]:
    """Return the item's own fields by name. An item from a feed has none."""
    return dict(IAnnotations(item).get(KEY, {}))


def store_fields(folder: Any, entry: Entry, source: str) -> None:
    """Store the entry's own fields on its item in the folder. `source` is where it came from."""
    item = Ledger(folder).item(entry.keys) if entry.fields else None
    if item is None:
        return
    # As with its other values, only the item's own source may change them.
    before = fields_of(item)
    fields = before | entry.fields if origin_of(item).feed == source else entry.fields | before
    if fields != before:
        IAnnotations(item)[KEY] = fields
