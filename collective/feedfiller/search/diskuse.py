"""How much room the site and its items take."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from plone import api
from plone.memoize import ram
from plone.memoize.volatile import DontCache
from zope.annotation.interfaces import IAnnotations

from collective.feedfiller.content import rawpages
from collective.feedfiller.content.folder import FOLDER_TYPE
from collective.feedfiller.content.images import copies_of
from collective.feedfiller.search.selection import indexed

SAMPLE = 60
ESTIMATE_SECONDS = 300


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
    items, files = list(indexed("fill_status").keys()), _enclosures(catalog)
    return DiskUse(
        items=len(items),
        estimated=max(len(items), len(files)) > SAMPLE,
        database=catalog._p_jar.db().getSize(),
        pages=_total(_pages_size, items),
        images=_total(_images_size, items),
        enclosures=_total(_file_size, files),
    )


def _enclosures(catalog: Any) -> list[int]:
    """Few items have any, so a sample of the items would miss them."""
    find = catalog.unrestrictedSearchResults
    folders = [brain.getPath() for brain in find(portal_type=FOLDER_TYPE)]
    return [brain.getRID() for brain in find(portal_type="File", path=folders)] if folders else []


def _estimate_key(function: Any, size_of: Callable[[Any], int], records: list[int]) -> tuple:
    if len(records) <= SAMPLE:
        raise DontCache
    return size_of.__name__, hash(tuple(records)), time.time() // ESTIMATE_SECONDS


@ram.cache(_estimate_key)
def _total(size_of: Callable[[Any], int], records: list[int]) -> int:
    catalog, count = api.portal.get_tool("portal_catalog"), min(len(records), SAMPLE)
    paths = (catalog.getpath(records[n * len(records) // count]) for n in range(count))
    found = (catalog.unrestrictedTraverse(path, None) for path in paths)
    sizes = [size_of(content) for content in found if content is not None]
    return sum(sizes) * len(records) // max(len(sizes), 1)


def _pages_size(item: Any) -> int:
    pages = IAnnotations(item).get(rawpages.KEY, ())
    return sum(Path(page["zstd"].committed()).stat().st_size for page in pages)


def _images_size(item: Any) -> int:
    return sum(copy["size"] for copy in copies_of(item).values() if copy)


def _file_size(file: Any) -> int:
    return file.get_size()
