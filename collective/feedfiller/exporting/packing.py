"""The values that we keep in annotations, as JSON and back.

Unlike a pickle, what is read can only ever become one of these few types.
"""

from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from BTrees.OOBTree import OOBTree
from persistent.list import PersistentList
from persistent.mapping import PersistentMapping
from ZODB.blob import Blob

_MAPPINGS = {kind.__name__: kind for kind in (dict, OOBTree, PersistentMapping)}
_SEQUENCES = {kind.__name__: kind for kind in (tuple, list, set, frozenset, PersistentList)}
_FROM_TEXT: dict[str, Callable[[str], Any]] = {
    "datetime": datetime.fromisoformat,
    "bytes": b64decode,
    "Blob": lambda text: Blob(b64decode(text)),
}


def packed(value: Any) -> Any:
    """Anything but text, a number or None becomes `{its type: its parts}`."""
    kind = type(value).__name__
    if value is None or isinstance(value, str | int | float):
        return value
    if kind in _MAPPINGS:
        return {kind: [[packed(key), packed(part)] for key, part in value.items()]}
    if kind in _SEQUENCES:
        return {kind: [packed(part) for part in value]}
    if isinstance(value, datetime):
        return {"datetime": value.isoformat()}
    if isinstance(value, Blob):
        with value.open() as blob:
            return {kind: b64encode(blob.read()).decode()}
    if isinstance(value, bytes):
        return {kind: b64encode(value).decode()}
    raise TypeError(f"A {kind} cannot be exported.")


def unpacked(data: Any) -> Any:
    if not isinstance(data, Mapping):
        return data
    [(kind, parts)] = data.items()
    if kind in _MAPPINGS:
        return _MAPPINGS[kind]({unpacked(key): unpacked(part) for key, part in parts})
    if kind in _SEQUENCES:
        return _SEQUENCES[kind](map(unpacked, parts))
    return _FROM_TEXT[kind](parts)
