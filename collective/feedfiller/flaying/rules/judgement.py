"""Noticing that a rule has matched, but has not found the article."""

from collections import Counter
from dataclasses import dataclass, replace
from zlib import crc32

from collective.feedfiller.flaying.automatic import AutomaticFlayer
from collective.feedfiller.flaying.cleanup import clean_body
from collective.feedfiller.flaying.page import Page
from collective.feedfiller.flaying.rules.blocks import letters
from collective.feedfiller.flaying.text import plain_text

# A text is far less than another if it has under this share of its length.
FAR_LESS = 0.35
_SAME_STORY = 0.5


@dataclass(frozen=True)
class Norm:
    """What a rule has given so far."""

    usual_length: int = 0
    # The fingerprints of texts that it gave for more than one address.
    repeated: tuple[int, ...] = ()


def fingerprint(text: str) -> int:
    return crc32(letters(text).encode())


def objection(norm: Norm, page: Page, body: str) -> str:
    """Short articles and reprints exist, so a doubt stands only if the automatic flayer agrees."""
    if norm == Norm():
        return ""
    text = plain_text(body)
    is_short = len(text) < FAR_LESS * norm.usual_length
    is_repeated = bool(norm.repeated) and fingerprint(text) in norm.repeated
    if not (is_short or is_repeated):
        return ""
    other = automatic_text(page)
    if is_repeated and other and shares(text, other)[1] < _SAME_STORY:
        return "gave the same text as for another item"
    if is_short and len(text) < _SAME_STORY * len(other):
        return "gave far less text than it used to"
    return ""


def disagreement(page: Page, body: str) -> str:
    """For a rule that may be stale, and that nobody here has tried."""
    other = automatic_text(page)
    ours, theirs = shares(plain_text(body), other)
    if other and (theirs < 0.8 or ours < 0.8):
        return "seems out of date"
    return ""


def automatic_text(page: Page) -> str:
    fresh = replace(page)
    body = AutomaticFlayer().body(fresh)
    return "" if body is None else plain_text(clean_body(body, fresh, page.metadata.title))


def shares(one: str, other: str) -> tuple[float, float]:
    """How much of each text is in the other."""
    ours, theirs = _pairs(one), _pairs(other)
    common = (ours & theirs).total()
    return common / max(ours.total(), 1), common / max(theirs.total(), 1)


def _pairs(text: str) -> Counter:
    words = text.casefold().split()
    return Counter(zip(["", *words], words, strict=False))
