"""What the catalog knows of items. Listings read nothing else."""

from typing import Any

from Acquisition import aq_base
from DateTime import DateTime
from plone.indexer import indexer
from plone.indexer.interfaces import IIndexer
from Products.ZCatalog.interfaces import IZCatalog
from zope.component import getSiteManager
from zope.interface import Declaration, providedBy

from collective.feedfiller.content.fillable import IFillable, source_of
from collective.feedfiller.flaying.text import plain_text
from collective.feedfiller.interfaces import IFeedItem

# As in profiles/default/catalog.xml.
INDEXES = ["fill_status", "article_date"]
COLUMNS = ["fill_status", "article_date", "article_author", "article_source"]


def article_date_of(item: Any) -> DateTime:
    """When the story came out. A date that cannot be right gives way to the item's arrival."""
    arrived = item.created().timeTime()
    dates = filter(None, (getattr(aq_base(item), "entry_date", None), item.published))
    times = (date.timestamp() for date in dates if date.year > 1970)
    return DateTime(next((time for time in times if time <= arrived), arrived), "UTC")


article_date = indexer(IFillable)(article_date_of)


@indexer(IFillable)
def article_author(item: Any) -> str:
    return item.author or ""


@indexer(IFillable)
def article_source(item: Any) -> str:
    return source_of(item)


@indexer(IFillable)
def searchable_text(item: Any) -> str:
    body = plain_text(item.text.raw or "") if item.text else ""
    if IFeedItem.providedBy(item):
        rest = " ".join([item.title or "", item.description or "", *item.Subject()])
    else:
        rest = _as_without_the_behavior(item)
    return f"{rest} {item.author or ''} {body}"


def _as_without_the_behavior(item: Any) -> str:
    catalog = item.portal_catalog
    others = Declaration(*(face for face in providedBy(item) if face is not IFillable))
    factory = getSiteManager().adapters.lookup((others, IZCatalog), IIndexer, "SearchableText")
    return factory(item, catalog)() if factory else item.SearchableText()
