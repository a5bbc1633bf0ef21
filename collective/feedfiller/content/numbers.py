"""Sets of numbers that are quick to load and to search, for indexes that grow with the archive."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from persistent import Persistent

_STORED = np.dtype("<i8")


class NumberSet(Persistent):
    """Some thousand numbers in one record. A BTree would need an object for every hundred."""

    def __init__(self, numbers: ArrayLike = ()) -> None:
        self._bytes = np.unique(np.asarray(numbers, _STORED)).tobytes()

    def __len__(self) -> int:
        return len(self.ascending)

    def __contains__(self, number: int) -> bool:
        return bool(_are_among(number, self.ascending))

    @property
    def ascending(self) -> np.ndarray:
        return np.frombuffer(self._bytes, _STORED)

    def add(self, numbers: ArrayLike) -> None:
        """Add those of these numbers that the set lacks."""
        present, new = self.ascending, np.unique(np.asarray(numbers, _STORED))
        if len(new := new[~_are_among(new, present)]):
            self._bytes = np.insert(present, present.searchsorted(new), new).tobytes()

    def discard(self, numbers: ArrayLike) -> None:
        """Remove those of these numbers that the set has."""
        if (is_gone := np.isin(self.ascending, numbers)).any():
            self._bytes = self.ascending[~is_gone].tobytes()


def joined(sets: Iterable[NumberSet]) -> np.ndarray:
    """Return the numbers of all these sets, one set after the other."""
    return np.concatenate([np.empty(0, _STORED), *(one.ascending for one in sets)])


def is_in(numbers: np.ndarray, ascending: np.ndarray) -> np.ndarray:
    """Like np.isin, but many times faster for many large numbers, none of them negative."""
    if 8 * len(numbers) < len(ascending):
        return _are_among(numbers, ascending)
    # Most are settled by a hash table, in which a later number takes an earlier one's place.
    table = np.full(2 ** (4 * len(ascending)).bit_length(), -1)
    table[ascending & (last := len(table) - 1)] = ascending
    held = table[numbers & last]
    found = held == numbers
    unsure = np.flatnonzero(~found & (held >= 0))
    found[unsure] = _are_among(numbers[unsure], ascending)
    return found


def _are_among(numbers: ArrayLike, ascending: np.ndarray) -> np.ndarray:
    return ascending.searchsorted(numbers) != ascending.searchsorted(numbers, "right")
