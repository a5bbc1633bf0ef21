"""What is measured on a page, for the network to judge."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from collective.feedfiller.flaying.automatic import tokens as lexicon
from collective.feedfiller.flaying.automatic.outline import Outline, among
from collective.feedfiller.flaying.automatic.tokens import KINDS, Tokens, combined, pairs
from collective.feedfiller.flaying.markup import HEADINGS

TERM_BITS = 20
_REGIONS = (
    *(["a"], HEADINGS, ["h1"], ["figcaption"], ["b", "strong"], ["i", "em"], ["button", "label"]),
    *(["small", "time"], ["article"], ["main"], ["aside"], ["footer"], ["header"], ["form"]),
    *(["figure"], ["blockquote"], ["li", "dd", "dt"], ["td", "th"], ["pre"], ["noscript"], ["p"]),
)
_LINK, _HEADING, _H1, _CAPTION = range(4)
_REGION_BITS = sum(among(*tags) << bit for bit, tags in enumerate(_REGIONS)).astype("<u4")
_THINGS = (["img"], ["input", "select", "textarea", "button"], ["a"], ["br"], ["hr"])
# For each tag code, its number among the things, or 0 for any other tag.
_THING_NUMBERS = sum(among(*tags) * number for number, tags in enumerate(_THINGS, 1))
_IMAGE, _FIELD = 1, 2
_ONE_HOT = np.eye(KINDS, dtype=np.float32)
_PROSE_LENGTH = 70


class Hints(NamedTuple):
    """What is known of the article from outside the page's visible text."""

    title: str = ""
    summary: str = ""


class Bag(NamedTuple):
    """Hashed terms, each with the row that it describes and its weight there."""

    terms: np.ndarray
    rows: np.ndarray
    weights: np.ndarray


@dataclass
class Evidence:
    block_measures: np.ndarray
    node_measures: np.ndarray
    wording: Bag  # Its rows are blocks.
    naming: Bag  # Its rows are nodes.
    # For each block:
    lengths: np.ndarray
    words: np.ndarray
    parents: np.ndarray
    styles: np.ndarray  # Blocks with the same number are marked up alike.
    apart: np.ndarray  # Captions and the headline, which other steps decide about.
    # For each box, its range of blocks:
    firsts: np.ndarray
    stops: np.ndarray
    headline: int


def gather(outline: Outline, hints: Hints) -> Evidence:
    """The evidence of a page that has at least one block."""
    text = _Text(outline)
    regions = _regions(outline, text)
    things = _things(outline)
    naming, styles = _naming(outline)
    unlinked = text.lengths * (1 - regions[:, _LINK])
    punctuated = text.kinds[:, lexicon.STOP] + text.kinds[:, lexicon.COMMA] > 0
    prose = unlinked * ((unlinked > _PROSE_LENGTH) & punctuated)
    likeness, *agreement = text.agreement(hints)
    fitness = likeness + regions[:, :_CAPTION] @ np.array([-0.15, 0.15, 0.25])
    headline = int(fitness.argmax())
    repeats, *repetition = text.repetition()
    numbers, prose_so_far = np.arange(outline.count), prose.cumsum()
    all_prose = prose_so_far[-1] + 1
    columns = [
        *(text.words, text.kinds[:, lexicon.STOP], likeness, *agreement, repeats, *repetition),
        *(numbers - headline, numbers > headline, numbers / outline.count),
        *(prose_so_far - prose - prose_so_far[headline], (prose_so_far - prose) / all_prose),
        *(np.bincount(styles)[styles], np.bincount(styles, prose)[styles] / all_prose),
        2 * outline.paragraphs - outline.opens[outline.paragraphs],  # The depth.
        *(np.full(outline.count, fitness[headline]), np.full(outline.count, all_prose)),
    ]
    tables = [regions, *text.shape(), things[:-1:2], things[1::2], things[2::2, :2]]
    near = things[:-1:2] + things[1::2]
    summed = [
        *(
            text.lengths,
            unlinked,
            prose,
            text.kinds[:, lexicon.DIGIT],
            text.lengths * (repeats > 1),
        ),
        *(regions[:, _HEADING], near[:, _IMAGE], near[:, _FIELD], numbers == headline),
    ]
    firsts, stops = outline.firsts[outline.boxes], outline.stops[outline.boxes]
    return Evidence(
        block_measures=_squashed(
            np.concatenate([np.array(columns, "f4").T, *tables], 1, dtype="f4")
        ),
        node_measures=_squashed(_node_measures(np.array(summed), firsts, stops, outline.parents)),
        wording=text.wording(),
        naming=naming,
        lengths=text.lengths.astype("f4"),
        words=text.words,
        parents=outline.parents,
        styles=styles,
        apart=(regions[:, _CAPTION] > 0) | (likeness > 0.99),
        firsts=firsts,
        stops=stops,
        headline=headline,
    )


class _Text:
    """The tokens of a page, counted block by block."""

    def __init__(self, outline: Outline) -> None:
        self.tokens = tokens = Tokens(outline.pieces)
        self.blocks = outline.block_of[tokens.texts]
        self.lengths = np.add.reduceat(tokens.lengths, outline.first_pieces)
        kinds = np.bincount(self.blocks * KINDS + tokens.kinds, minlength=outline.count * KINDS)
        self.kinds = kinds.reshape(-1, KINDS)
        self.sizes = self.kinds.sum(1)
        self.words = self.kinds[:, : lexicon.STOP].sum(1)
        self.lasts = self.sizes.cumsum() - 1
        self.firsts = self.lasts - self.sizes + 1
        self.pairs = combined(tokens.hashes, np.append(tokens.hashes[1:], np.uint32(0)))

    def shape(self) -> list[np.ndarray]:
        """The share of each kind of token, and the kinds that a block opens and ends with."""
        kinds = self.tokens.kinds
        return [
            self.kinds[:, lexicon.UPPER : lexicon.SPACE] / self.sizes[:, None],
            _ONE_HOT[kinds[self.firsts], : lexicon.IDEOGRAPH],
            _ONE_HOT[kinds[self.lasts], lexicon.STOP : lexicon.SPACE],
        ]

    def agreement(self, hints: Hints) -> list[np.ndarray]:
        """How like the title each block is, and how much it shares with the summary."""
        told = Tokens([hints.title[:500], hints.summary[:1000]])
        title = told.hashes[(told.texts == 0) & (told.kinds < lexicon.STOP)]
        summary = pairs(told.hashes[told.texts == 1])
        in_title, in_summary = (
            self._among(self.tokens.hashes, title),
            self._among(self.pairs, summary),
        )
        return [
            2 * np.minimum(in_title, len(title)) / np.maximum(self.words + len(title), 1),
            in_title / self.sizes,
            in_summary / self.sizes,
            in_summary / max(len(summary), 1),
        ]

    def repetition(self) -> list[np.ndarray]:
        """How often a block's text occurs, whether it did before, and how much of it echoes."""
        sayings = np.add.reduceat(self.tokens.hashes, self.firsts)
        _, first, same, repeats = np.unique(sayings, True, True, True)
        # Runs of four tokens, in a table with so much room that few meet by chance.
        runs = combined(self.pairs, np.roll(self.pairs, -2))
        slots = (runs >> max(32 - (8 * len(runs)).bit_length(), 10)).astype(int)
        echoes = self._sums(np.bincount(slots)[slots] > 1) / self.sizes
        return [repeats[same], first[same] != np.arange(len(same)), echoes]

    def wording(self) -> Bag:
        """Each block's words, and apart from them how it opens and ends."""
        hashes, blocks = self.tokens.hashes, np.arange(len(self.sizes))
        ends = [
            combined(hashes[self.firsts], 1),
            self.pairs[self.firsts],
            combined(hashes[self.lasts], 2),
        ]
        return Bag(
            np.concatenate([hashes, *ends]) >> (32 - TERM_BITS),
            np.concatenate([self.blocks, blocks, blocks, blocks]),
            np.concatenate(
                [(self.sizes**-0.5)[self.blocks], np.full(3 * len(blocks), 0.5)], dtype="f4"
            ),
        )

    def _among(self, own: np.ndarray, known: np.ndarray) -> np.ndarray:
        table = np.zeros(1 << 16, bool)
        table[known >> 16] = True
        return self._sums(table.take(own >> 16))

    def _sums(self, flags: np.ndarray) -> np.ndarray:
        return np.add.reduceat(flags, self.firsts, dtype=int)


def _regions(outline: Outline, text: _Text) -> np.ndarray:
    """The share of each block's text that lies in each kind of element."""
    bits = outline.inherited(_REGION_BITS[outline.tags])[outline.owners]
    flags = np.unpackbits(bits.view(np.uint8).reshape(-1, 4), 1, len(_REGIONS), "little")
    shares = (text.tokens.lengths / text.lengths[outline.block_of]).astype("f4")
    return np.add.reduceat(flags * shares[:, None], outline.first_pieces)


def _things(outline: Outline) -> np.ndarray:
    """How many of each thing start in each zone. Odd zones are blocks, even ones the gaps."""
    zones = outline.begins.searchsorted(outline.opens, "right") + outline.ends.searchsorted(
        outline.opens
    )
    width = len(_THINGS) + 1
    cells = zones * width + _THING_NUMBERS[outline.tags]
    return np.bincount(cells, minlength=(2 * outline.count + 1) * width).reshape(-1, width)


def _naming(outline: Outline) -> tuple[Bag, np.ndarray]:
    """The words in each node's tags, classes and other attributes, and each block's style."""
    tokens = Tokens(outline.markup(), signs=False)
    nodes = outline.node_of[outline.covers][tokens.texts]
    weights = (np.maximum(np.bincount(nodes), 4) ** -0.5).astype("f4")[nodes]
    # An element's look is the first three words of its markup. Ids and the like come later.
    starts = tokens.texts.searchsorted(np.arange(len(tokens.lengths) + 1))
    openings = np.minimum(starts[:-1] + np.arange(3)[:, None], starts[1:] - 1)
    looks = np.zeros(len(outline.tags), int)
    looks[outline.covers] = tokens.hashes[openings].sum(0)
    own = outline.paragraphs
    styles = looks[own] + 7 * looks[outline.holders[own]] + 2 * own - outline.opens[own]
    return Bag(tokens.hashes >> (32 - TERM_BITS), nodes, weights), np.unique(styles, False, True)[1]


def _node_measures(
    summed: np.ndarray, firsts: np.ndarray, stops: np.ndarray, parents: np.ndarray
) -> np.ndarray:
    count = summed.shape[1]
    running = np.zeros((len(summed), count + 1))
    summed.cumsum(1, out=running[:, 1:])
    totals = np.concatenate([summed, running.take(stops, 1) - running.take(firsts, 1)], 1)
    lengths, prose = totals[0], totals[2]
    sizes = np.concatenate([np.ones(count), stops - firsts])
    own_prose = np.bincount(parents + count, summed[2], len(sizes))
    columns = [
        *(
            lengths,
            sizes,
            lengths / sizes,
            *totals[1:5] / lengths,
            *totals[5:7] / sizes,
            *totals[7:],
        ),
        *(prose / (prose[count] + 1), own_prose / (own_prose.max() + 1)),
        np.bincount(parents + count, minlength=len(sizes)),
    ]
    return np.array(columns, "f4").T


def _squashed(measures: np.ndarray) -> np.ndarray:
    """Large counts on a logarithmic scale, and shares nearly as they are."""
    return np.copysign(np.log1p(np.abs(measures)), measures)
