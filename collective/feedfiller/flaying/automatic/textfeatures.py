"""What the words of each block are like."""

import numpy as np

from collective.feedfiller.flaying.automatic.outline import Outline
from collective.feedfiller.flaying.automatic.tokens import (
    COMMA,
    DIGIT,
    IDEOGRAPH,
    KINDS,
    SPACE,
    STOP,
    UPPER,
    Bag,
    Tokens,
    combined,
    pairs,
    terms_of,
)

_ONE_HOT = np.eye(KINDS, dtype=np.float32)


class TextFeatures:
    """The tokens of a page, counted block by block."""

    def __init__(self, outline: Outline) -> None:
        self._tokens = tokens = Tokens(outline.pieces)
        blocks = outline.block_of[tokens.texts]
        self.bag = Bag(terms_of(tokens.shapes), blocks)
        self.lengths = np.add.reduceat(tokens.lengths, outline.first_pieces)
        self.piece_shares = (tokens.lengths / self.lengths[outline.block_of]).astype("f4")
        kinds = np.bincount(blocks * KINDS + tokens.kinds, minlength=outline.count * KINDS)
        self._kinds = kinds = kinds.reshape(-1, KINDS)
        self.sizes, self.words = kinds.sum(1), kinds[:, :STOP].sum(1)
        self.stops, self.commas, self.numbers = kinds[:, STOP], kinds[:, COMMA], kinds[:, DIGIT]
        self._lasts = self.sizes.cumsum() - 1
        self._firsts = self._lasts - self.sizes + 1
        self._pairs = pairs(np.append(tokens.hashes, np.uint32(0)))

    def shape(self) -> list[np.ndarray]:
        """Return the share of each kind of token, and the kinds of a block's first and last."""
        kinds = self._tokens.kinds
        return [
            self._kinds[:, UPPER:SPACE] / self.sizes[:, None],
            _ONE_HOT[kinds[self._firsts], :IDEOGRAPH],
            _ONE_HOT[kinds[self._lasts], STOP:SPACE],
        ]

    def agreement(self, title: str, summary: str, text: str) -> list[np.ndarray]:
        """Return how like the title each block is, and its overlap with each of the three."""
        hinted = Tokens([title[:500], summary[:1000], text[:30_000]])
        title_words = hinted.hashes[(hinted.texts == 0) & (hinted.kinds < STOP)]
        summary_pairs, text_pairs = (
            pairs(hinted.hashes[hinted.texts == number]) for number in (1, 2)
        )
        in_title = self._among(self._tokens.hashes, title_words)
        in_summary = self._among(self._pairs, summary_pairs)
        both = np.maximum(self.words + len(title_words), 1)
        return [
            2 * np.minimum(in_title, len(title_words)) / both,
            in_title / self.sizes,
            in_summary / self.sizes,
            self._among(self._pairs, text_pairs) / self.sizes,
            in_summary / max(len(summary_pairs), 1),
        ]

    def repetition(self) -> list[np.ndarray]:
        """Return how often a block's text occurs, whether it did before, and its repeated share."""
        block_hashes = np.add.reduceat(self._tokens.hashes, self._firsts)
        _, first, same, repeats = np.unique(block_hashes, True, True, True)
        # Runs of four tokens, in a table with so much room that few meet by chance.
        runs = combined(self._pairs, np.concatenate([self._pairs[2:], self._pairs[:2]]))
        slots = (runs >> max(32 - (8 * len(runs)).bit_length(), 10)).astype(int)
        duplicate_shares = self._sums(np.bincount(slots)[slots] > 1) / self.sizes
        return [repeats[same], first[same] != np.arange(len(same)), duplicate_shares]

    def edge_terms(self) -> Bag:
        """Return each block's first token, its first two, and its last."""
        shapes = self._tokens.shapes
        first, second = shapes[self._firsts], shapes[np.minimum(self._firsts + 1, self._lasts)]
        ends = np.array([first, combined(first, second), ~shapes[self._lasts]])
        terms = terms_of(combined(ends.T.ravel(), 1))
        return Bag(terms, np.arange(len(terms)) // 3)

    def _among(self, own: np.ndarray, known: np.ndarray) -> np.ndarray:
        if not len(known):
            return np.zeros(len(self.sizes))
        table = np.zeros(1 << 16, bool)
        table[known >> 16] = True
        return self._sums(table.take(own >> 16))

    def _sums(self, flags: np.ndarray) -> np.ndarray:
        return np.add.reduceat(flags, self._firsts, dtype=int)
