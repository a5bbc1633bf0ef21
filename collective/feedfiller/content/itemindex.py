"""A few values of every feed item, in columns, from which listings are counted and sorted.

A catalog can count, fold and group its results only by making a brain of each, which takes seconds
in a large folder. These columns do it in milliseconds, whichever catalog a site has. An item's row
is written whenever the item is indexed, from the values that the catalog gets.
"""

from collections.abc import Iterator
from posixpath import join, split
from typing import Any, NamedTuple

import transaction
from Acquisition import aq_chain, aq_inner
from BTrees.IOBTree import IOBTree, IOBucket
from BTrees.Length import Length
from BTrees.OIBTree import OIBTree
from BTrees.OOBTree import OOBTree
from persistent import Persistent
from plone import api
from plone.base.interfaces import IPloneSiteRoot
from plone.indexer.interfaces import IIndexableObject
from Products.CMFCore.indexing import processQueue
from zope.annotation.interfaces import IAnnotations
from zope.component import getMultiAdapter
from zope.component.hooks import site as active

from collective.feedfiller.content.columns import Columns, Row, new_codes
from collective.feedfiller.content.paths import content_at
from collective.feedfiller.content.triage import number_of
from collective.feedfiller.interfaces import IFeedItem

# With a colon, so that it does not move with the site. Indexing makes it anew.
KEY = "collective.feedfiller:items"
# After a change, the columns of so many rows are read again.
BLOCK = 500
# So many rows are stored in one record.
BUCKET = 25


class Rows(Persistent):
    """The rows of one container's items, in the order of their arrival."""

    def __init__(self) -> None:
        self._places = OIBTree()
        # Not one BTree of rows, whose buckets would stay in memory beside their columns.
        self._buckets = IOBTree()
        # Each block has a counter of its changes. Its columns are kept in a volatile attribute of
        # that counter, which the ZODB drops when another process changes the block.
        self._blocks = IOBTree()

    def __bool__(self) -> bool:
        return bool(self._buckets)

    def put(self, name: str, row: Row) -> None:
        """Add or change the row of the item that has this id."""
        last = self._buckets[self._buckets.maxKey()].maxKey() if self._buckets else -1
        place = self._places.setdefault(name, last + 1)
        bucket = self._buckets.setdefault(place // BUCKET, IOBucket())
        if bucket.get(place) != (stored := (name, *row[1:])):
            bucket[place] = stored
            self._count_change(place)

    def discard(self, name: str) -> None:
        """Drop the row of the item that had this id."""
        if (place := self._places.pop(name, None)) is not None:
            del self._buckets[place // BUCKET][place]
            if not self._buckets[place // BUCKET]:
                del self._buckets[place // BUCKET]
            self._count_change(place)

    def blocks(self, path: str) -> Iterator[Columns]:
        """Yield the columns of each block. `path` is the container's."""
        self._v_codes = codes = getattr(self, "_v_codes", None) or new_codes()
        for block, changes in self._blocks.items():
            if getattr(changes, "_v_columns", None) is None:
                changes._v_columns = Columns(list(self._read(block)), join(path, ""), codes)
            yield changes._v_columns

    def _read(self, block: int) -> Iterator[tuple]:
        first, last = block * BLOCK, (block + 1) * BLOCK - 1
        for bucket in self._buckets.values(first // BUCKET, last // BUCKET):
            yield from bucket.values(first, last)
            bucket._p_deactivate()

    def _count_change(self, place: int) -> None:
        changes = self._blocks.setdefault(place // BLOCK, Length())
        changes.change(1)
        changes._v_columns = None


def has_item_index() -> bool:
    """Tell whether the current site has the index. One that waits for its upgrade has not."""
    return KEY in IAnnotations(api.portal.get())


def create_item_index() -> None:
    """Give the current site an empty index, unless it has one."""
    IAnnotations(api.portal.get()).setdefault(KEY, OOBTree())


def delete_item_index() -> None:
    """Delete the current site's index."""
    IAnnotations(api.portal.get()).pop(KEY, None)


def columns_in(path: str, recursive: bool = False) -> Iterator[Columns]:
    """Yield the rows of the feed items in the container at `path`, whoever may see them."""
    _write_rows(_changes().unwritten)
    below = join(path, "")
    for name, rows in IAnnotations(api.portal.get()).get(KEY, {}).items():
        if name == path or (recursive and name.startswith(below)):
            yield from rows.blocks(name)


def paths_where(column: str, uid: str, path: str, recursive: bool = False) -> list[str]:
    """Return the paths of the items whose `number` or `first_number` stands for this UID.

    Unlike plone.pgcatalog, this finds what the open transaction has changed.
    """
    blocks, number = columns_in(path, recursive), number_of(uid)
    return [found for block in blocks for found in block["path"][block[column] == number]]


def note_change(item: Any) -> None:
    """Have the row at the item's path written or dropped, before the next reading or commit."""
    site = next(filter(IPloneSiteRoot.providedBy, aq_chain(aq_inner(item))), None)
    if site is not None:
        changes = _changes()
        if not changes.all:
            transaction.get().addBeforeCommitHook(_write_all_rows)
        below = item.getPhysicalPath()[len(site.getPhysicalPath()) :]
        place = site, "/" + "/".join(below)
        changes.all[place] = changes.unwritten[place] = None


def _write_all_rows() -> None:
    """Also those that a reading has written: an item is unindexed while it is still there."""
    _write_rows(_changes().all)


def _write_rows(noted: dict[tuple[Any, str], None]) -> None:
    processQueue()  # A change of rights reaches only the items that the catalog has.
    places = list(noted)
    noted.clear()
    for number, (site, path) in enumerate(places, 1):
        if (index := IAnnotations(site).get(KEY)) is not None:
            with active(site):
                _write_row(index, path)
            if number % BLOCK == 0 and site._p_jar is not None:
                site._p_jar.cacheGC()


def _write_row(index: OOBTree, path: str) -> None:
    container, name = split(path)
    if IFeedItem.providedBy(item := content_at(path)):
        catalog = api.portal.get_tool("portal_catalog")
        row = Row.of(getMultiAdapter((item, catalog), IIndexableObject), path)
        if container not in index:
            index[container] = Rows()
        index[container].put(name, row)
    elif container in index:
        index[container].discard(name)
        if not index[container]:
            del index[container]


class _Changes(NamedTuple):
    """The sites and paths that a transaction has noted, in their order."""

    all: dict[tuple[Any, str], None]
    unwritten: dict[tuple[Any, str], None]


def _changes() -> _Changes:
    current = transaction.get()
    try:
        return current.data(_Changes)
    except KeyError:
        current.set_data(_Changes, changes := _Changes({}, {}))
        return changes
