"""The page's copyright notice, as opposed to a photo's credit or a sentence about copyright."""

from collections.abc import Iterator
from itertools import chain

from collective.feedfiller.flaying.metadata.clues import Clues
from collective.feedfiller.flaying.metadata.index import Hit
from collective.feedfiller.flaying.metadata.layout import FOOTER, PICTURE, Layout
from collective.feedfiller.flaying.metadata.notices import (
    NOTICE,
    RESERVED,
    YEAR,
    holder_of,
    read_notice,
)
from collective.feedfiller.flaying.metadata.reading import text_of, value_of
from collective.feedfiller.flaying.regexes import pattern

_RARER_HINTS = (
    *("ⓒ", "Ⓒ", "(c)", "(C)", "opyright", "COPYRIGHT"),
    *("reserv", "Reserved", "RESERVED", "vorbehalten", "réservés", "版权所有"),
)
_NOT_THE_PAGE = rf"{PICTURE}|^pre |^code|^cite|quote|comment"
_NEAR_A_PICTURE = r"caption|credit|gallery|image|\bimg|slide"
# Those who supply a page's pictures, maps and software.
_SUPPLIER = (
    r"(?i)getty|shutterstock|istock|adobe ?stock|fotolia|imago|picture.alliance|unsplash|pixabay"
    r"|openstreetmap|mapbox|xenforo|phpbb|vbulletin|jelsoft|simple machines|woltlab"
)
_PICTURES = "photo|foto|bild|image|picture|illustration|grafik|map"
_CREDIT = rf"(?i)\b(?:{_PICTURES})s?\W*(?::|©|by\b|copyright|credit)"
# The score of a notice in the footer that has a holder and a year.
_CERTAIN = 3


def find_copyright(clues: Clues, layout: Layout) -> str:
    return next(filter(None, _notices(clues, layout)), "")


def _notices(clues: Clues, layout: Layout) -> Iterator[str]:
    yield from clues.works.all("copyrightNotice")
    yield _visible(clues, layout)
    yield from _declared(clues, layout)


def _visible(clues: Clues, layout: Layout) -> str:
    """The likeliest notice, and of equals the last."""
    hits = chain(
        clues.texts.search("©", backwards=True),
        clues.texts.search(*_RARER_HINTS, regex=NOTICE, backwards=True),
    )
    best, best_score = "", 0
    for hit in hits:
        notice, score = _rated(hit, clues, layout)
        if score > best_score:
            best, best_score = notice, score
        if score >= _CERTAIN:
            break
    return best


def _rated(hit: Hit, clues: Clues, layout: Layout) -> tuple[str, int]:
    """The notice that `hit` is part of, with a score above 0 if it may be the page's."""
    in_footer = layout.within(hit.holder, FOOTER, 20)
    if layout.within(hit.holder, "^fig" if in_footer else _NOT_THE_PAGE, 4):
        return "", 0
    line = next(hit.lines(), None)
    pieces = [_site_name_before(hit, clues), *line.pieces] if line else []
    notice = read_notice(pieces, loosely=in_footer)
    if not notice:
        return "", 0
    names_site = clues.resembles_site(holder_of(notice))
    if not names_site and _is_credit(notice, hit, layout, in_footer):
        return "", 0
    is_formal = bool(pattern(f"{YEAR}|{RESERVED}").search(notice))
    return notice, 2 * in_footer + names_site + is_formal + bool(holder_of(notice)) - 1


def _site_name_before(hit: Hit, clues: Clues) -> str:
    """As in "<a>Harbour Post</a> © 2026"."""
    element = hit.element if hit.is_tail else hit.element.getprevious()
    if element is None or element.tag not in ("a", "span", "b", "strong"):
        return ""
    name = text_of(element)
    return f"{name} " if clues.resembles_site(name) else ""


def _is_credit(notice: str, hit: Hit, layout: Layout, in_footer: bool) -> bool:
    lead_up = hit.text.partition("©")[0][-20:]
    if pattern(_SUPPLIER).search(notice) or pattern(_CREDIT).search(lead_up + notice):
        return True
    if in_footer or pattern(RESERVED).search(notice):
        return False
    beside_image = hit.element.xpath("(. | *[1] | preceding-sibling::*[1])[self::img]")
    return bool(beside_image) or layout.within(hit.holder, _NEAR_A_PICTURE, 3)


def _declared(clues: Clues, layout: Layout) -> Iterator[str]:
    for text in clues.meta("copyright dc.rights rights dc.rightsholder"):
        if not pattern(r"https?:|CC[ -]").match(text):
            yield text
    for item in clues.items("copyrightNotice") + clues.items("copyrightHolder"):
        if not layout.within(item, f"{_NOT_THE_PAGE}|{_NEAR_A_PICTURE}"):
            yield value_of(item)
    for holder in clues.works.all("copyrightHolder", "name"):
        if holder and not holder.startswith(("http", "#")):
            yield " ".join(["©", *clues.works.all("copyrightYear")[:1], holder])
