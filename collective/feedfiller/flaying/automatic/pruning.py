"""Cutting a page's tree down to the chosen blocks, and the pictures that belong to them."""

import numpy as np
from lxml.html import HtmlElement

from collective.feedfiller.flaying.automatic.media import MEDIA_TAGS, reduce_to_media
from collective.feedfiller.flaying.automatic.outline import Outline, tag_mask
from collective.feedfiller.markup import WRAPPERS, vacate

# These hold an article. A table, a list or a paragraph can only be a part of one.
_MAY_BE_ROOT = tag_mask(*WRAPPERS, "td", "li", "dd")
_NEVER_CLUTTER = ("br", "hr", "tr", "td", "th", "tbody", "colgroup")


def prune(outline: Outline, chosen: np.ndarray) -> HtmlElement:
    """The innermost box that holds all `chosen` blocks, with the other blocks taken out."""
    kept = chosen[outline.block_of]
    # Of each element, the range of pieces in it, and how many kept ones precede its two tags.
    firsts = outline.positions.searchsorted(outline.opens)
    stops = outline.positions.searchsorted(outline.closes)
    kept_before = np.concatenate([[0], kept.cumsum()])
    at_start, at_end = kept_before[firsts], kept_before[stops]
    counts, holders = at_end - at_start, outline.holders
    root = innermost_box(outline, counts == counts[0])
    stays = (counts > 0) & (outline.opens >= outline.opens[root])
    # Whether an element touches kept text, or has some on both sides within its parent.
    padded = np.concatenate([[False], kept, [False]])
    amid = (at_start > at_start[holders]) & (at_end < at_end[holders])
    beside = padded[firsts] | padded[stops + 1] | amid
    for number in (stays[holders] & (counts == 0)).nonzero()[0].tolist():
        element = outline.elements[number]
        is_empty = firsts[number] == stops[number]
        if element.tag == "figcaption" or (
            is_empty and beside[number] and _is_plain(outline, number)
        ):
            continue
        blocks = outline.stops[number] - outline.firsts[number]
        if not reduce_to_media(element, beside[number], blocks):
            vacate(element)
    for source in outline.sources[~kept & stays[outline.owners]].tolist():
        is_tail, number = divmod(source, len(outline.elements))
        setattr(outline.elements[number], "tail" if is_tail else "text", " ")
    return outline.elements[root]


def innermost_box(outline: Outline, nested: np.ndarray) -> int:
    """Of `nested` elements, the number of the innermost that can hold an article."""
    return (nested & _MAY_BE_ROOT[outline.tags]).nonzero()[0][-1]


def _is_plain(outline: Outline, number: int) -> bool:
    """Whether an element without text stands inside a block, or is too simple to be clutter."""
    tag = outline.names[number]
    is_bare = not len(outline.elements[number]) and tag not in MEDIA_TAGS
    return is_bare or tag in _NEVER_CLUTTER or outline.zones[number] % 2 == 1
