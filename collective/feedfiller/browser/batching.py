"""One page of a long list."""

from typing import Any

from plone.base.batch import Batch


def batch_of(sequence: Any, size: int, request: Any) -> Batch:
    """The first page, unless `b_start` is a number."""
    given = str(request.form.get("b_start", ""))
    return Batch(sequence, size, int(given) if given.isdecimal() and len(given) < 10 else 0)
