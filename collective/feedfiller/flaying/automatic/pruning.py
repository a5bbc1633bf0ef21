"""Cutting a page's tree down to the chosen blocks, and the pictures that belong to them."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
from lxml.html import HtmlElement

from collective.feedfiller.flaying.automatic.outline import Outline, among
from collective.feedfiller.flaying.cleanup.embeds import EMBED_TAGS
from collective.feedfiller.flaying.cleanup.images import IMAGE_TAGS
from collective.feedfiller.flaying.markup import BLOCKS, erase

_MEDIA_TAGS = (*IMAGE_TAGS, *EMBED_TAGS)
_KEEPS_ITS_PARTS = among("table", "thead", "tbody", "tr", "ul", "ol", "dl", "pre", "figure")
_DECORATION = re.compile(
    r"avatar|author|byline|logo|icon|badge|share|sharing|social|related|teaser|promo|sponsor|banner"
    r"|advert|\bads?\b|newsletter|subscri|recommend|comment|rating|spinner",
    re.IGNORECASE,
)
_PICTURE_FILE = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg)\b|/(?:File|Datei):|attachment", re.IGNORECASE
)
_SMALLEST_PICTURE = 100
_MOST_CAPTION_BLOCKS = 4


def prune(outline: Outline, chosen: np.ndarray) -> HtmlElement:
    """The innermost element that holds all `chosen` blocks, with the other blocks taken out."""
    kept = chosen[outline.block_of]
    # Of each element, the range of pieces in it, and how many of those are kept.
    firsts = outline.positions.searchsorted(outline.opens)
    stops = outline.positions.searchsorted(outline.closes)
    kept_before = np.concatenate([[0], kept.cumsum()])
    counts = kept_before[stops] - kept_before[firsts]
    root = _root(outline, counts)
    within = (outline.opens >= outline.opens[root]) & (outline.closes <= outline.closes[root])
    mixed = within & (counts > 0)
    dropped = np.flatnonzero(mixed[outline.holders] & (counts == 0))
    # Whether the piece before each element is kept, and the one after it.
    padded = np.concatenate([[False], kept, [False]])
    follows, precedes = padded[firsts], padded[stops + 1]
    for number in dropped.tolist():
        element, is_empty = outline.elements[number], firsts[number] == stops[number]
        beside = follows[number] or precedes[number]
        if is_empty and beside and _is_part_of_text(outline, number):
            continue
        if element.tag in ("td", "th"):  # The other cells must stay in their columns.
            element.text, element[:] = None, []
        elif not _keep_media(element, beside, outline.stops[number] - outline.firsts[number]):
            _drop(element)
    for source in outline.sources[~kept & mixed[outline.owners]].tolist():
        is_tail, number = divmod(source, len(outline.elements))
        setattr(outline.elements[number], "tail" if is_tail else "text", " ")
    return outline.elements[root]


def _root(outline: Outline, counts: np.ndarray) -> int:
    root = int(np.flatnonzero(counts == counts[0])[-1])
    while root and (
        outline.names[root] not in BLOCKS
        or outline.names[root] == "p"
        or _KEEPS_ITS_PARTS[outline.tags[root]]
    ):
        root = outline.holders[root]
    return root


def _is_part_of_text(outline: Outline, number: int) -> bool:
    """Whether an element without text stands inside a block, or is too plain to be clutter."""
    position = outline.opens[number]
    if outline.begins.searchsorted(position) > outline.ends.searchsorted(position):
        return True
    return outline.names[number] in ("br", "hr", "td", "th", "colgroup") or (
        not len(outline.elements[number]) and outline.names[number] not in _MEDIA_TAGS
    )


def _keep_media(element: HtmlElement, beside_text: bool, blocks: int) -> bool:
    """Reduce `element` to its pictures and their captions, if they illustrate the article."""
    media = [medium for medium in element.iter(*_MEDIA_TAGS) if _illustrates(medium, element)]
    is_figure = next(element.iter("figure"), None) is not None
    if not media or blocks > _MOST_CAPTION_BLOCKS * len(media) or not (beside_text or is_figure):
        return False
    if len(element):
        parts = list(_parts(element, set(media)))
        element.text, element[:] = None, []
        for part in parts:
            part.tail = " "
        element.extend(parts)
        has_caption = any(part.tag == "figcaption" for part in parts)
        if element.tag not in ("li", *_MEDIA_TAGS):
            element.tag = "figure" if has_caption else "div"
    return True


def _parts(element: HtmlElement, media: set[HtmlElement]) -> Iterator[HtmlElement]:
    waiting, wanted = list(element)[::-1], False
    while waiting:
        part = waiting.pop()
        holds_media = next(part.iter(*_MEDIA_TAGS), None) is not None
        if part in media or (
            part.tag in ("picture", "noscript", "source") and not media.isdisjoint(part.iter())
        ):
            wanted = True
            yield part
        elif not holds_media and (
            part.tag == "figcaption" or "caption" in part.get("class", "").lower()
        ):
            if wanted:
                part.tag = "figcaption"
                yield part
        else:
            waiting += reversed(part)


def _illustrates(medium: HtmlElement, top: HtmlElement) -> bool:
    width = medium.get("width", "")
    if width.isdecimal() and len(width) < 4 and 1 < int(width) < _SMALLEST_PICTURE:
        return False
    for element in [medium, *islice(medium.iterancestors(), 12)]:
        if _DECORATION.search(element.get("class", "")):
            return False
        # A picture that leads to another page is that page's teaser.
        href = element.get("href", "#") if element.tag == "a" else "#"
        if not href.startswith(("#", "javascript:")) and not _PICTURE_FILE.search(href):
            return False
        if element is top:
            break
    return True


def _drop(element: HtmlElement) -> None:
    was_block = element.tag in BLOCKS
    erase(element)
    if was_block:  # The texts on either side stay apart.
        element.tag = "div"
