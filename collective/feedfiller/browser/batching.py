"""One page of a long list."""

from typing import Any

from plone.base.batch import Batch


def batch_of(sequence: Any, size: int, request: Any) -> Batch:
    """The first page, unless `b_start` is a number. Past the end, it is the last page."""
    given = str(request.form.get("b_start", ""))
    start = int(given) if given.isdecimal() and len(given) < 10 else 0
    if start >= len(sequence):
        start = max(len(sequence) - 1, 0) // size * size
    return Batch(sequence, size, start)
