"""Noticing that two items of a folder hold the same story under different addresses."""

from typing import Any
from zlib import crc32

from Acquisition import aq_inner, aq_parent

from collective.feedfiller.content.ledger import Ledger
from collective.feedfiller.content.origin import origin_of, remember
from collective.feedfiller.interfaces import IFeedItem, IFeedsContainer

SKETCH_SIZE = 16
# Only so many of a sketch's hashes go in the ledger: each costs a write there.
KEYS = 3
PARAGRAPH_LENGTH = 40
LEAST_SHARED = 0.7


def sketch(text: str) -> tuple[int, ...]:
    """A sample of the text's paragraphs, which any copy of the text draws the same way."""
    lines = [line for line in text.casefold().splitlines() if len(line) >= PARAGRAPH_LENGTH]
    return tuple(sorted({crc32(line.encode()) for line in lines})[:SKETCH_SIZE])


def alike(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    sample = sorted({*one, *other})[:SKETCH_SIZE]
    shared = sum(paragraph in one and paragraph in other for paragraph in sample)
    return shared > 0 and shared >= LEAST_SHARED * len(sample)


def mark_duplicate(item: Any, text_sketch: tuple[int, ...]) -> None:
    folder = aq_parent(aq_inner(item))
    if not (IFeedItem.providedBy(item) and IFeedsContainer.providedBy(folder)):
        return
    ledger = Ledger(folder)
    keys = tuple(f"¶{paragraph:x}" for paragraph in text_sketch[:KEYS])
    candidates = (ledger.item([key]) for key in keys)
    firsts = (
        other.UID()
        for other in candidates
        if other is not None and other != item and not other.duplicate_of
        if alike(text_sketch, origin_of(other).sketch)
    )
    item.duplicate_of = next(firsts, None)
    if not item.duplicate_of:
        remember(item, sketch=text_sketch, keys=tuple(dict.fromkeys(origin_of(item).keys + keys)))
        ledger.enter(item, keys)
