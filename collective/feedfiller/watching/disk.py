"""How much room the site and its items take."""

from pathlib import Path
from typing import Any, NamedTuple

from plone import api
from zope.annotation.interfaces import IAnnotations

from collective.feedfiller.content import rawpages
from collective.feedfiller.finding.selection import indexed
from collective.feedfiller.images.kept import copies_of
from collective.feedfiller.interfaces import IFeedItem

SAMPLE = 60


class DiskUse(NamedTuple):
    """In bytes. The last three are blobs, which the database's own size leaves out."""

    items: int
    estimated: bool
    database: int
    pages: int
    images: int
    enclosures: int


def disk_use() -> DiskUse:
    """Blobs are measured on a sample, since a running total would cost each fill a write."""
    catalog = api.portal.get_tool("portal_catalog")
    records = list(indexed("fill_status").keys())
    size = min(len(records), SAMPLE)
    paths = (catalog.getpath(records[n * len(records) // size]) for n in range(size))
    found = (catalog.unrestrictedTraverse(path, None) for path in paths)
    sizes = [_sizes(item) for item in found if item is not None] or [(0, 0, 0)]
    blobs = (sum(column) * len(records) // len(sizes) for column in zip(*sizes, strict=True))
    return DiskUse(len(records), size < len(records), catalog._p_jar.db().getSize(), *blobs)


def _sizes(item: Any) -> tuple[int, int, int]:
    pages = IAnnotations(item).get(rawpages.KEY, ())
    files = item.objectValues() if IFeedItem.providedBy(item) else ()
    return (
        sum(Path(page["gzip"].committed()).stat().st_size for page in pages),
        sum(copy["size"] for copy in copies_of(item).values() if copy),
        sum(file.get_size() for file in files),
    )
