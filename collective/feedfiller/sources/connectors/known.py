"""A set of identity keys that takes eight bytes for each."""

from collections import defaultdict
from collections.abc import Iterator

KEY_LENGTH = 16


def keys_in(text: str) -> Iterator[str]:
    """Yield the keys in a text that has nothing between them, which is how they travel."""
    return (text[at : at + KEY_LENGTH] for at in range(0, len(text), KEY_LENGTH))


class Known:
    """The keys that have been seen."""

    def __init__(self, keys: str = "") -> None:
        self._buckets: defaultdict[str, bytearray] = defaultdict(bytearray)
        for key in keys_in(keys):
            self._buckets[key[:3]] += bytes.fromhex(key)

    def __contains__(self, key: str) -> bool:
        return bytes.fromhex(key) in self._buckets.get(key[:3], b"")

    def add(self, key: str) -> bool:
        """Add a key, and return whether it is new."""
        if new := key not in self:
            self._buckets[key[:3]] += bytes.fromhex(key)
        return new
