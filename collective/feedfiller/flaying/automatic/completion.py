"""Adding the parts of an article that do not read like prose: tables, lists, code and notes."""

from itertools import chain
from urllib.parse import unquote

import numpy as np

from collective.feedfiller.flaying.automatic import keywords
from collective.feedfiller.flaying.automatic.outline import CODES, tag_mask
from collective.feedfiller.flaying.automatic.regions import (
    CAPTION,
    CELL,
    CODE,
    HEADING,
    ITEM,
    LINK,
    QUOTE,
)
from collective.feedfiller.flaying.automatic.selection import PARAGRAPH, Selection
from collective.feedfiller.flaying.regexes import pattern

_STRUCTURES = tag_mask("table", "ul", "ol", "dl", "blockquote", "details", "math")
# The share of links that it must stay under, if the text is on none, one or both of its sides.
_MOST_LINKED = (0, 0.05, 0.3)
_SHORTEST_PROSE = 70
_MOST_NOTE_BLOCKS = 5
_NOTE_MARK = r"\W{0,2}(?:\d{1,3}|[*†‡]+)\W{0,2}"


def complete(selection: Selection) -> None:
    _complete_tables_and_quotes(selection)
    _add_enclosed(selection)
    if not selection.is_forum:
        _add_adjoining(selection)
    _add_code(selection)
    _add_footnotes(selection)


def _complete_tables_and_quotes(selection: Selection) -> None:
    lengths, headings = selection.features.lengths, selection.features.regions[:, HEADING]
    for blocks in selection.outline.ranges("table", "blockquote"):
        is_layout = lengths[blocks].max() > PARAGRAPH or headings[blocks].any()
        if not is_layout and lengths[blocks] @ selection.chosen[blocks] > lengths[blocks].sum() / 2:
            selection.chosen[blocks] = True


def _add_enclosed(selection: Selection) -> None:
    """Lists, tables and quotes between two paragraphs of one box belong, unless links."""
    features, chosen = selection.features, selection.chosen
    plain = np.flatnonzero(~features.regions[:, [QUOTE, ITEM, CELL]].any(1))
    before, after = plain[:-1], plain[1:]
    encloses = (after - before > 1) & chosen[before] & chosen[after]
    encloses &= features.parents[before] == features.parents[after]
    for blocks in map(slice, before[encloses] + 1, after[encloses]):
        if _linked_share(selection, blocks) < _MOST_LINKED[2]:
            chosen[blocks] = True


def _add_adjoining(selection: Selection) -> None:
    """So does one that only touches the paragraphs in their box, unless it is named as clutter."""
    outline, features, chosen = selection.outline, selection.features, selection.chosen
    regions, lengths = features.regions, features.lengths
    prose = chosen & (lengths > _SHORTEST_PROSE) & ~regions[:, [QUOTE, ITEM, CELL]].any(1)
    homes = set((outline.count + features.parents[prose]).tolist())
    is_wanting = ~chosen & (regions[:, CAPTION] == 0)
    wanting_before = np.concatenate([[0], is_wanting.cumsum()])
    has_gaps = wanting_before[outline.stops] > wanting_before[outline.firsts]
    for number in np.flatnonzero(_STRUCTURES[outline.tags] & has_gaps).tolist():
        first, stop = outline.firsts[number], outline.stops[number]
        if not chosen[max(first - 2, 0) : stop + 2].any():
            continue
        start, end, box = _extent(selection, number)
        is_clutter = features.names[outline.node_of[number], keywords.BESIDE_THE_TEXT].any()
        linked = _linked_share(selection, slice(first, stop))
        sides = chosen[max(start - 1, 0) : start].sum() + chosen[end : end + 1].sum()
        if box in homes and not is_clutter and linked < _MOST_LINKED[sides]:
            chosen[start:end] |= is_wanting[start:end]


def _linked_share(selection: Selection, blocks: slice) -> float:
    lengths = selection.features.lengths[blocks]
    return lengths @ selection.features.regions[blocks, LINK] / lengths.sum()


def _extent(selection: Selection, number: int) -> tuple[int, int, int]:
    """The blocks of an element with its captions and its heading, and the node that holds them."""
    outline, features = selection.outline, selection.features
    first, stop = outline.firsts[number], outline.stops[number]
    while number:
        number = outline.holders[number]
        further = chain(range(outline.firsts[number], first), range(stop, outline.stops[number]))
        if not all(features.regions[block, CAPTION] for block in further):
            break
        first, stop = outline.firsts[number], outline.stops[number]
    has_heading = first > features.headline + 1 and features.regions[first - 1, HEADING] > 0.5
    return first - (has_heading and not selection.chosen[first - 1]), stop, outline.node_of[number]


def _add_code(selection: Selection) -> None:
    """Code looks nothing like prose, but amid the article it is part of it."""
    if len(blocks := selection.chosen.nonzero()[0]):
        span = slice(blocks[0], blocks[-1] + 2)
        selection.chosen[span] |= selection.features.regions[span, CODE] > 0.5


def _add_footnotes(selection: Selection) -> None:
    outline = selection.outline
    blocks = np.minimum(outline.zones // 2, outline.count - 1)  # Where each one's text starts.
    names = set()
    for number in np.flatnonzero((outline.tags == CODES["a"]) & selection.chosen[blocks]).tolist():
        link = outline.elements[number]
        address, _, name = link.get("href", "").partition("#")
        if name and not address and pattern(_NOTE_MARK).fullmatch(link.text_content().strip()):
            names.add(unquote(name))
    if not names:
        return
    for number, element in enumerate(outline.elements):
        if element.get("id") in names or element.get("name") in names:
            first = blocks[number]
            stop = max(outline.stops[number], first + 1)
            if stop - first <= _MOST_NOTE_BLOCKS:
                selection.chosen[first:stop] = True
