"""One entry of a feed."""

from collections.abc import Sequence
from typing import Any

from plone.app.textfield import RichText
from plone.base.interfaces import INonStructuralFolder
from plone.dexterity.content import Container
from plone.supermodel import model
from Products.CMFCore.indexing import filterTemporaryItems, getQueue, processQueue
from Products.CMFCore.interfaces import ICatalogTool
from zope import schema
from zope.annotation.attribute import AttributeAnnotations
from zope.annotation.interfaces import IAnnotations
from zope.component import queryUtility
from zope.interface import implementer

from collective.feedfiller.content.dialect import IDialect
from collective.feedfiller.content.fields import reported
from collective.feedfiller.content.fillable import IFillable
from collective.feedfiller.content.itemindex import note_change
from collective.feedfiller.i18n import _
from collective.feedfiller.interfaces import IFeedItem

ITEM_TYPE = "FeedFeederItem"


class IFeedItemFields(model.Schema):
    """What the feed said. What the page said is in the fillable behavior."""

    feed_title = reported(_("Feed"))
    feed_author = reported(_("Author in the feed"))
    feed_text = RichText(title=_("Text in the feed"), required=False, readonly=True)
    entry_date = schema.Datetime(title=_("Date in the feed"), required=False, readonly=True)
    entry_updated = schema.Datetime(title=_("Updated in the feed"), required=False, readonly=True)
    wrapped = schema.Bool(
        title=_("The link hides its target"), default=False, required=False, readonly=True
    )
    enclosures = schema.Tuple(
        title=_("Addresses of the enclosures"),
        value_type=schema.TextLine(),
        default=(),
        required=False,
        readonly=True,
    )
    duplicate_of = reported(_("UID of the copy of this story that is shown"))


@implementer(IFeedItem, INonStructuralFolder)
class FeedItem(Container):
    """A container, for its enclosures."""

    _ordering = "unordered"
    # The fields' defaults. Dexterity would search every behavior's schema each time one is read.
    link = text = author = copyright = license = article_language = complete = None
    fill_reason = next_try = flayer = final_url = canonical_url = image_url = published = None
    fill_reason_code = mining_reservation = feed_text = entry_date = duplicate_of = None

    def __conform__(self, interface: Any) -> Any:
        # A fill asks for the annotations dozens of times, and Dexterity's way to them is slow.
        return AttributeAnnotations(self) if interface is IAnnotations else None

    # These keep the item index up to date. They also use CMF's queue, as Plone's own catalog does.
    # plone.pgcatalog would index at once: several times for a new item, and before it is complete.

    def indexObject(self) -> None:
        if (item := filterTemporaryItems(self)) is not None:
            getQueue().index(item)
            note_change(item)

    def unindexObject(self) -> None:
        processQueue()
        super().unindexObject()
        note_change(self)

    def reindexObject(
        self, idxs: Sequence[str] = (), update_metadata: int = 1, uid: str | None = None
    ) -> None:
        if not idxs:
            self.notifyModified()
        if (item := filterTemporaryItems(self)) is not None:
            own = IDialect(queryUtility(ICatalogTool), None)
            in_part = not (update_metadata and own and own.loses_metadata)
            getQueue().reindex(item, list(idxs or ()) if in_part else [], update_metadata)
            note_change(item)

    def getSize(self) -> int:
        # Each indexing asks. Dexterity would sort the fields of every behavior to find the values.
        values = (value for name, value in vars(self).items() if not name.startswith("_"))
        return sum(value.getSize() for value in values if hasattr(value, "getSize"))


def reported_fields(item: Any) -> list[str]:
    """Return the names of the fields that only the add-on writes on this item."""
    schemas = (IFillable, IFeedItemFields) if IFeedItem.providedBy(item) else (IFillable,)
    return [
        name for one in schemas for name, field in schema.getFields(one).items() if field.readonly
    ]
