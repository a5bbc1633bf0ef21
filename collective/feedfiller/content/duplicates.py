"""Notices that items of a folder hold the same story under different addresses.

The first copy of a story is the one that is shown. The others name it in `duplicate_of`.
"""

from typing import Any
from zlib import crc32

from Acquisition import aq_inner, aq_parent
from plone import api

from collective.feedfiller.content.indexers import text_of
from collective.feedfiller.content.ledger import Ledger
from collective.feedfiller.content.origin import origin_of, remember
from collective.feedfiller.interfaces import IFeedItem, IFeedsContainer

SKETCH_SIZE = 16
# Only so many of a sketch's hashes go in the ledger: each costs a write there.
KEYS = 3
PARAGRAPH_LENGTH = 40
LEAST_SHARED = 0.7


def sketch(text: str) -> tuple[int, ...]:
    """Return a sample of the text's paragraphs, which any copy of the text draws the same way."""
    lines = [line for line in text.casefold().splitlines() if len(line) >= PARAGRAPH_LENGTH]
    return tuple(sorted({crc32(line.encode()) for line in lines})[:SKETCH_SIZE])


def alike(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    """Tell whether two sketches are of one story."""
    sample = sorted({*one, *other})[:SKETCH_SIZE]
    shared = sum(paragraph in one and paragraph in other for paragraph in sample)
    return shared > 0 and shared >= LEAST_SHARED * len(sample)


def mark_duplicate(item: Any, text: str) -> None:
    """Set `duplicate_of` for an item whose article now reads `text`. The caller reindexes."""
    folder = aq_parent(aq_inner(item))
    if not (IFeedItem.providedBy(item) and IFeedsContainer.providedBy(folder)):
        return
    before, now = origin_of(item).sketch, sketch(text)
    was_shown = before and not item.duplicate_of
    if was_shown and not alike(before, now):
        promote_next_copy(item, folder)
    if was_shown and alike(before, now):
        _show(item, now)
    elif (first := _first_copy(item, now)) is not None:
        item.duplicate_of = first.UID()
        remember(item, sketch=())
    else:
        _show(item, now)


def promote_next_copy(first: Any, folder: Any) -> None:
    """Have the next copy in `folder` take the place of one that no longer stands for its story."""
    remember(first, keys=tuple(key for key in origin_of(first).keys if not key.startswith("¶")))
    brains = api.portal.get_tool("portal_catalog").unrestrictedSearchResults(
        duplicate_of=first.UID(), path="/".join(folder.getPhysicalPath())
    )
    copies = sorted((one._unrestrictedGetObject() for one in brains), key=lambda one: one.created())
    for number, copy in enumerate(copies):
        if number:
            copy.duplicate_of = copies[0].UID()
        else:
            _show(copy, sketch(text_of(copy)))
        copy.reindexObject(idxs=["duplicate_of"])


def move_duplicate(item: Any, old_folder: Any, new_folder: Any) -> None:
    """Keep `duplicate_of` right in both folders. `new_folder` is None for a deleted item."""
    if origin_of(item).sketch:
        promote_next_copy(item, old_folder)
    if new_folder is not None and item.flayer:
        _mark_anew(item)


def mend_duplicate(item: Any) -> None:
    """Look anew for the first copy of an item, if the one that it names is not beside it."""
    if item.duplicate_of:
        path = "/".join(item.getPhysicalPath()[:-1])
        catalog = api.portal.get_tool("portal_catalog")
        if not catalog.unrestrictedSearchResults(path=path, UID=item.duplicate_of):
            _mark_anew(item)


def _mark_anew(item: Any) -> None:
    item.duplicate_of = None
    remember(item, sketch=())
    mark_duplicate(item, text_of(item))
    item.reindexObject(idxs=["duplicate_of"])


def _first_copy(item: Any, text_sketch: tuple[int, ...]) -> Any:
    ledger = Ledger(aq_parent(aq_inner(item)))
    for other in (ledger.item([key]) for key in _keys(text_sketch)):
        is_shown = other is not None and other != item and not other.duplicate_of
        if is_shown and alike(text_sketch, origin_of(other).sketch):
            return other
    return None


def _show(item: Any, text_sketch: tuple[int, ...]) -> None:
    item.duplicate_of = None
    remember(item, sketch=text_sketch)
    Ledger(aq_parent(aq_inner(item))).enter(item, _keys(text_sketch))


def _keys(text_sketch: tuple[int, ...]) -> list[str]:
    return [f"¶{paragraph:x}" for paragraph in text_sketch[:KEYS]]
