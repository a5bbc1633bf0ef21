"""The fields that a connector gives an item beyond the usual ones."""

from typing import Any

from plone.app.layout.viewlets import ViewletBase
from plone.restapi.interfaces import IExpandableElement
from zope.annotation.interfaces import IAnnotations
from zope.interface import implementer

from collective.feedfiller.content.ledger import Ledger
from collective.feedfiller.content.origin import origin_of
from collective.feedfiller.sources.connectors.records import as_lines
from collective.feedfiller.sources.entry import Entry

KEY = "collective.feedfiller.fields"


def fields_of(item: Any) -> dict[str, Any]:
    return dict(IAnnotations(item).get(KEY, {}))


def store_fields(folder: Any, entry: Entry, source: str) -> None:
    item = Ledger(folder).item(entry.keys) if entry.fields else None
    if item is None:
        return
    # As with its other values, only the item's own source may change them.
    before = fields_of(item)
    fields = before | entry.fields if origin_of(item).feed == source else entry.fields | before
    if fields != before:
        IAnnotations(item)[KEY] = fields


@implementer(IExpandableElement)
class FieldsComponent:
    """Always expanded, since that costs nothing."""

    def __init__(self, context: Any, request: Any) -> None:
        self.context = context

    def __call__(self, expand: bool = False) -> dict[str, Any]:
        return {"fields": fields_of(self.context)}


class FieldsViewlet(ViewletBase):
    def lines(self) -> list[tuple[str, str]]:
        return as_lines(fields_of(self.context))
