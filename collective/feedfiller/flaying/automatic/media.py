"""Choosing the pictures and players of an article, by where they stand among its text."""

import re
from functools import lru_cache
from itertools import chain

from lxml.html import HtmlElement

from collective.feedfiller.flaying.automatic import keywords
from collective.feedfiller.flaying.automatic.outline import CODES, IS_MEDIUM
from collective.feedfiller.flaying.automatic.regions import (
    CAPTION,
    CONTROL,
    EXTERNAL_LINK,
    HEADING,
    LINK,
)
from collective.feedfiller.flaying.automatic.selection import PARAGRAPH, Figure, Selection
from collective.feedfiller.flaying.cleanup.images import IMAGE_TAGS, image_source

_DECORATION = re.compile(
    r"avatar|author|byline|logo|icon(?![a-z])|badge|share(?!able)|sharing|social(?!-?embed)"
    r"|related|teaser|promo|sponsor|banner|advert|\bads?\b|newsletter|subscri|recommend|comment"
    r"|\brating|spinner|podcast|reg-?wall|read-?more|breadcrumb|^aside .*(?:list|widget)"
)
# A class such as "has-icon" tells what an element holds, not what it is.
_STATE = re.compile(r"(?<![a-z])(?:has|with|no|tag|category)-\S+")
_DECORATIVE_FILE = re.compile(
    r"(?<![a-z])(?:icons?|logos?|(?:gr)?avatars?|sprites?|badges?|buttons?|btn|arrow|spinner|loader"
    r"|newsletters?|divider|separator|banners?|ads|qr|frontend|themes|plugins|brands)(?![a-z])"
)
_LARGER_PICTURE = re.compile(
    r"^\?|\.(?:jpe?g|png|gif|webp|avif|svg)\b|/(?:file|datei):|attachment"
    r"|(?:image|photo|foto|bild|picture|galler|media|zoom|lightbox)\w*[/=?]"
)
_AUTHOR_PAGE = re.compile(r"/(?:aut(?:h?or|eur)\w*|by|people|profiles?|staff|team)/")
_SMALLEST_WIDTH = 100
_MOST_WRAPPERS = 12
_MOST_CAPTION_BLOCKS = 6
_LONGEST_CAPTION = 900
_TEASER_WORDS = 4
# So many blocks of other matter may part a picture from the text, or from the picture before.
_WIDEST_GAP = 2


def find_figures(selection: Selection) -> list[Figure]:
    """Return the figures that stand amid the chosen text or next to it, in the page's order."""
    finder = _Finder(selection)
    first, last = selection.chosen.nonzero()[0][[0, -1]].tolist()
    figures = finder.figures(first, last)
    places = [finder.blocks_of(figure) for figure in figures]
    amid = [one for one, at in zip(figures, places, strict=True) if first < at.start <= last]
    before, after = [], []
    for figure, at in zip(figures, places, strict=True):
        if last < at.start <= last + 1 + _WIDEST_GAP and not finder.has_heading(last + 1, at.start):
            after.append(figure)
            last = max(last, at.stop - 1)
    for figure, at in zip(figures[::-1], places[::-1], strict=True):
        if at.start <= first and finder.may_lead(figure, at.stop, first):
            before.append(figure)
            first = at.start
    return [*before[::-1], *(one for one in amid if one not in before), *after]


class _Finder:
    def __init__(self, selection: Selection) -> None:
        self.selection, self.outline, self.features = (
            selection,
            selection.outline,
            selection.features,
        )
        self.chosen_before: list[int] = [0, *selection.chosen.cumsum().tolist()]
        self.is_short = selection.length() < 2 * PARAGRAPH

    def figures(self, first: int, last: int) -> list[Figure]:
        """The candidates in the element that holds the headline and these blocks."""
        outline, headline = self.outline, self.features.headline
        if self.features.regions[headline, HEADING] > 0.5:
            first = min(first, headline)
        story = ((outline.firsts <= first) & (outline.stops > last)).nonzero()[0]
        articles = story[outline.tags[story] == CODES["article"]]
        top = int((articles if len(articles) else story)[-1])
        if self.is_short and top and not len(articles):
            top = int(outline.holders[top]) or top
        inside = slice(top, top + (outline.closes[top] - outline.opens[top] + 1) // 2)
        media = IS_MEDIUM[outline.tags[inside]].nonzero()[0] + top
        numbers = [
            number
            for number, zone in zip(media.tolist(), outline.zones[media].tolist(), strict=True)
            if zone % 2 == 0 or not self.selection.chosen[zone // 2]
        ]
        if not numbers:
            return []
        self.holders: list[int] = outline.holders.tolist()
        self.firsts: list[int] = outline.firsts.tolist()
        self.stops: list[int] = outline.stops.tolist()
        boxes: dict[int, list[int]] = {}
        for number in numbers:
            if path := self._path(number):
                boxes.setdefault(self._box(path), []).append(number)
        figures = (self._figure(box, media, boxes) for box, media in boxes.items())
        return [figure for figure in figures if figure]

    def blocks_of(self, figure: Figure) -> range:
        start = self.firsts[figure.media[0]]
        return range(min([start, *figure.captions]), max([start - 1, *figure.captions]) + 1)

    def has_heading(self, start: int, stop: int) -> bool:
        return start < stop and bool(self.features.regions[start:stop, HEADING].any())

    def may_lead(self, figure: Figure, stop: int, first: int) -> bool:
        """Whether a figure before the text belongs to it. A byline may stand between them."""
        if stop <= self.features.headline:
            return self.is_short or first - stop <= _WIDEST_GAP
        return True

    def _path(self, number: int) -> list[int]:
        """A medium and its ancestors that hold no chosen text, or [] if it is no illustration."""
        elements = self.outline.elements
        path: list[int] = []
        medium = elements[number]
        while number and len(path) < _MOST_WRAPPERS and not self._holds_text(number):
            element = elements[number]
            if _is_decoration(element.tag, element.get("class", "")[:200]):
                return []
            path.append(number)
            number = self.holders[number]
        return [] if not path or _is_icon(medium) or self._is_teaser(path) else path

    def _holds_text(self, number: int) -> bool:
        first, stop = self.firsts[number], self.stops[number]
        return stop > first and (
            self.chosen_before[stop] > self.chosen_before[first]
            or first <= self.features.headline < stop
        )

    def _is_teaser(self, path: list[int]) -> bool:
        """Whether the picture leads to another page, or stands with a headline that does."""
        outline, features, box = self.outline, self.features, self._box(path)
        tags = [outline.names[number] for number in path]
        link = path[tags.index("a")] if "a" in tags else None
        href = "" if link is None else outline.elements[link].get("href", "").lower()
        if _LARGER_PICTURE.search(href):
            return False
        has_caption = False
        for block in range(self.firsts[box], self.stops[box]):
            shares = features.regions[block].tolist()
            in_link = link is not None and self.firsts[link] <= block < self.stops[link]
            is_link = in_link or shares[LINK] - shares[EXTERNAL_LINK] > 0.6
            if (
                is_link
                and features.words[block] >= _TEASER_WORDS
                and (in_link or not shares[CAPTION])
            ):
                return True
            if (
                shares[HEADING]
                and not shares[CAPTION]
                and (is_link or href or "figure" not in tags)
            ):
                return True
            has_caption = has_caption or shares[LINK] < 0.6
        if not href or href.startswith(("#", "javascript:")):
            return False
        # Many systems give each picture a page of its own, under the picture's name.
        name = href.rstrip("/").rpartition("/")[2].removesuffix(".html")
        if len(name) > 8 and name in outline.elements[path[0]].get("src", "").lower():
            return False
        if _AUTHOR_PAGE.search(href) or not {"li", "article", "aside"}.isdisjoint(tags):
            return True
        is_external = href.startswith(("http", "//")) and self.selection.host not in href
        return not (has_caption or "figure" in tags or is_external)

    def _box(self, path: list[int]) -> int:
        """The <figure> on this path, or else the innermost element with text."""
        figures = (number for number in path if self.outline.names[number] == "figure")
        with_text = (number for number in path if self.stops[number] > self.firsts[number])
        return next(chain(figures, with_text), path[-1])

    def _figure(self, box: int, media: list[int], boxes: dict[int, list[int]]) -> Figure | None:
        """Wrappers that add a credit or the like, and no further picture, belong to the box."""
        closes, opens = self.outline.closes, self.outline.opens
        while (outer := self.holders[box]) and not self._holds_text(outer):
            count = self.stops[outer] - self.firsts[outer]
            inside = range(outer, outer + (closes[outer] - opens[outer] + 1) // 2)
            if count > _MOST_CAPTION_BLOCKS or any(
                other in inside and boxes[other] is not media for other in boxes
            ):
                break
            if self.has_heading(self.firsts[outer], self.stops[outer]):
                break
            box = outer
        blocks = range(self.firsts[box], self.stops[box])
        if len(blocks) > _MOST_CAPTION_BLOCKS * (len(media) + 1):
            return None
        captions = list(filter(self._is_caption, blocks))
        is_taken = any(self.firsts[other] == blocks.start < self.stops[other] for other in boxes)
        if not blocks and not is_taken and self._follows_as_caption(blocks.start):
            captions = [blocks.start]
        return Figure(media, box, captions)

    def _is_caption(self, block: int) -> bool:
        features = self.features
        shares, names = features.regions[block], features.names[block]
        if (
            shares[CONTROL] > 0.5
            or names[keywords.SHARING]
            or features.lengths[block] > _LONGEST_CAPTION
        ):
            return False
        if shares[CAPTION] or names[keywords.CAPTIONS]:
            return True
        return not _CONTROL_TEXT.fullmatch(self.outline.text(block))

    def _follows_as_caption(self, block: int) -> bool:
        if block >= self.outline.count or self.selection.chosen[block]:
            return False
        features = self.features
        return bool(features.regions[block, CAPTION] or features.names[block, keywords.CAPTIONS])


_CONTROL_TEXT = re.compile(
    r"(?i)[\W\d]*(?:(?:(?:image|photo|slide|bild) )?\d+ (?:of|von|de|sur) \d+"
    r"|advertisement|anzeige|close|next"
    r"|prev(?:ious)?|share|zoom|enlarge|expand|(?:view|open|show|hide|toggle|click|tap)\b.{0,30})?\W*"
)


@lru_cache(maxsize=256)
def _is_decoration(tag: str, classes: str) -> bool:
    return _DECORATION.search(_STATE.sub("", f"{tag} {classes}".lower())) is not None


def _is_icon(medium: HtmlElement) -> bool:
    if medium.tag not in IMAGE_TAGS:
        return False
    width = medium.get("width", "").removesuffix("px")
    size = int(width) if width.isdecimal() and len(width) < 6 else 0
    # A width of 1 may be a lazy image's placeholder's.
    if 1 < size < _SMALLEST_WIDTH:
        return True
    if size >= 4 * _SMALLEST_WIDTH:
        return False
    source = image_source(medium)
    path = source.lower().partition("?")[0].rpartition("//")[2].partition("/")[2]
    folder, _, name = path.rpartition("/")
    # A photograph, or a file with a long name, may well show a logo or an arrow.
    if name.endswith((".jpg", ".jpeg")):
        return _DECORATIVE_FILE.search(folder.rpartition("/")[2]) is not None
    return (
        not source or _DECORATIVE_FILE.search(folder if name.count("-") > 4 else path) is not None
    )
