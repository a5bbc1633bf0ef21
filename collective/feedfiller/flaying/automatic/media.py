"""The pictures and players among what the network left out, which only judges text."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from lxml.html import HtmlElement

from collective.feedfiller.flaying.cleanup.embeds import EMBED_TAGS
from collective.feedfiller.flaying.cleanup.images import IMAGE_TAGS

MEDIA_TAGS = (*IMAGE_TAGS, *EMBED_TAGS)
# Clean-up needs these around an image, to find its address and its twin.
_IMAGE_HOLDERS = ("picture", "noscript")
_DECORATION = re.compile(
    r"avatar|author|byline|logo|icon|badge|share(?!able)|sharing|social|related|teaser|promo"
    r"|sponsor|banner|advert|\bads?\b|newsletter|subscri|recommend|comment|rating|spinner"
)
_LARGER_PICTURE = re.compile(
    r"^#|^javascript:|\.(?:jpe?g|png|gif|webp|avif|svg)\b|/(?:file|datei):|attachment|/(?:image|photo)s?/"
)
_SMALLEST_WIDTH = 100
_MOST_CAPTION_BLOCKS = 4
_MOST_WRAPPERS = 12


def reduce_to_media(element: HtmlElement, beside_text: bool, blocks: int) -> bool:
    """Leave only what illustrates the article, with its captions. False if nothing does."""
    if not beside_text and next(element.iter("figure"), None) is None:
        return False
    media = {medium for medium in element.iter(*MEDIA_TAGS) if _illustrates(medium, element)}
    if not media or blocks > _MOST_CAPTION_BLOCKS * len(media):
        return False
    if element.tag not in (*MEDIA_TAGS, *_IMAGE_HOLDERS):
        parts = list(_parts(element, media))
        element.text, element[:] = None, []
        for part in parts:
            part.tail = " "
        element.extend(parts)
        if element.tag not in ("li", "td", "th", "tr"):
            element.tag = "figure" if any(part.tag == "figcaption" for part in parts) else "div"
    return True


def _parts(element: HtmlElement, media: set[HtmlElement]) -> Iterator[HtmlElement]:
    """The `media` in their order, each followed by its captions."""
    waiting, has_medium = list(element)[::-1], False
    while waiting:
        part = waiting.pop()
        if part in media or (part.tag in _IMAGE_HOLDERS and not media.isdisjoint(part.iter())):
            has_medium = True
            yield part
        elif has_medium and _is_caption(part):
            part.tag = "figcaption"
            yield part
        else:
            waiting += list(part)[::-1]


def _is_caption(element: HtmlElement) -> bool:
    is_named = element.tag == "figcaption" or "caption" in element.get("class", "").lower()
    return is_named and next(element.iterdescendants("figcaption", *MEDIA_TAGS), None) is None


def _illustrates(medium: HtmlElement, top: HtmlElement) -> bool:
    width = medium.get("width", "")
    # A width of 1 may be a lazy image's placeholder's.
    if width.isdecimal() and len(width) < 4 and 1 < int(width) < _SMALLEST_WIDTH:
        return False
    for element in [medium, *islice(medium.iterancestors(), _MOST_WRAPPERS)]:
        if _is_decoration(element.get("class", "")[:200]):
            return False
        # A picture that leads to another page is that page's teaser.
        if element.tag == "a" and not _LARGER_PICTURE.search(element.get("href", "#").lower()):
            return False
        if element is top:
            break
    return True


@lru_cache(maxsize=256)
def _is_decoration(classes: str) -> bool:
    return _DECORATION.search(classes.lower()) is not None
