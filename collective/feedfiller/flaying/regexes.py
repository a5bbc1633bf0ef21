"""Regular expressions that are compiled on first use.

A page needs few of them, and compiling all would take longer than flaying it.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import AnyStr

from stringzilla import find


@cache
def pattern(source: AnyStr) -> re.Pattern[AnyStr]:
    """Return the regular expression `source`, compiled once."""
    return re.compile(source)


def ends_of(cue: bytes, source: bytes) -> Iterator[int]:
    """Yield the place after each `cue` in `source`."""
    end = 0
    while (start := find(source, cue, end)) >= 0:
        yield (end := start + len(cue))


def matches_after(cue: bytes, regex: bytes, source: bytes) -> Iterator[re.Match[bytes]]:
    """Yield each match of `regex` that follows a `cue`. One pattern for both is far slower."""
    return filter(None, (pattern(regex).match(source, end) for end in ends_of(cue, source)))
