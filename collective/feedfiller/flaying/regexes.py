"""Regular expressions that are compiled on first use.

A page needs few of them, and compiling all would take longer than flaying it.
"""

import re
from functools import cache
from typing import AnyStr


@cache
def pattern(source: AnyStr) -> re.Pattern[AnyStr]:
    """Return the regular expression `source`, compiled once."""
    return re.compile(source)
