"""Many texts cut into hashed words and signs at once, in any script."""

from functools import cache
from typing import NamedTuple

import numpy as np

# A word counts by its first letters, which makes a rough stem in most languages.
_STEM = 7
TERM_BITS = 20
# The kinds of characters. A token is of the kind of its first one.
KINDS = 10
LOWER, UPPER, DIGIT, IDEOGRAPH, STOP, COMMA, QUOTE, COLON, SIGN, SPACE = range(KINDS)


class Bag(NamedTuple):
    """Hashed terms, and the row that each describes. The terms of one row stand together."""

    terms: np.ndarray
    rows: np.ndarray

    def weights(self) -> np.ndarray:
        """Return, for each row, what one of its terms weighs."""
        return np.maximum(np.bincount(self.rows), 4).astype("f4") ** -0.5


class Tokens:
    """Each token's hash and kind, and the number of the text that it is from."""

    def __init__(self, texts: list[str], signs: bool = True) -> None:
        kind_of, hash_of = _alphabet()
        joined = f" {' '.join(texts)} ".encode("utf-32-le", "replace")
        codes = np.frombuffer(joined, np.uint32)
        kinds = kind_of.take(codes, mode="clip")
        before, now = kinds[:-1], kinds[1:]
        # A capital goes on into small letters, but a new word starts at the hump in camelCase.
        cuts = (now > DIGIT) | ((now != before) & ((before != UPPER) | (now != LOWER)))
        edges = cuts.nonzero()[0] + 1
        wanted = (kinds.take(edges) < (SPACE if signs else STOP)).nonzero()[0]
        starts, stops = edges[wanted], edges[wanted + 1]
        # A sum is quick to take, and with the first letter counted apart few anagrams collide.
        letters = hash_of.take(codes, mode="clip")
        sums = letters.cumsum(dtype=np.uint32)
        stems = sums[np.minimum(stops, starts + _STEM) - 1] - sums[starts]
        self.hashes = combined(letters[starts], stems)
        self.kinds = kinds[starts]
        # To learn from, a number counts only by its length.
        self.shapes = np.where(
            self.kinds == DIGIT, combined((stops - starts).astype("u4"), 0), self.hashes
        )
        self.lengths = np.fromiter(map(len, texts), int, len(texts))
        stops_of_texts = starts.searchsorted((self.lengths + 1).cumsum(), "right")
        self.texts = np.bincount(stops_of_texts, minlength=len(starts))[: len(starts)].cumsum()


def combined(first: np.ndarray, second: np.ndarray | int) -> np.ndarray:
    """Return one hash for each pair. Its high bits are the well-mixed ones."""
    hashes = first * 0x01000193 + second
    return (hashes ^ (hashes >> 15)) * 0x9E3779B1


def terms_of(hashes: np.ndarray) -> np.ndarray:
    """Return `hashes` cut short enough to look them up in a table."""
    return hashes >> (32 - TERM_BITS)


def pairs(hashes: np.ndarray) -> np.ndarray:
    """Return a hash for each token together with the next."""
    return combined(hashes[:-1], hashes[1:])


@cache
def _alphabet() -> tuple[np.ndarray, np.ndarray]:
    """For each character up to U+FFFF, its kind, and a hash that ignores case."""
    folded = np.arange(0x10000, dtype=np.uint32)
    characters = folded.view("U1")
    kinds = np.full(len(folded), SIGN, np.uint8)
    kinds[np.strings.isalpha(characters)] = LOWER
    for first, last in ((0x300, 0x36F), (0x591, 0x5C7), (0x64B, 0x65F), (0x900, 0xDFF)):
        kinds[first : last + 1] = LOWER  # Accents and vowel signs belong to words.
    kinds[0x3040:0x3100] = kinds[0x3400:0xA000] = kinds[0xE00:0xF00] = IDEOGRAPH
    kinds[np.strings.isspace(characters)] = SPACE
    marks = {STOP: ".!?。！？।؟۔", COMMA: ",;，、،", QUOTE: '"“”„「」', COLON: ":："}
    for kind, signs in marks.items():
        kinds[list(map(ord, signs))] = kind
    capitals, digits = np.strings.isupper(characters), np.strings.isdecimal(characters)
    kinds[capitals], kinds[digits] = UPPER, DIGIT
    folded[capitals] = [ord(capital.lower()[0]) for capital in characters[capitals]]
    return kinds, combined(combined(folded, 1), 2)
