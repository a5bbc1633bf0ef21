"""Applies a folder's keep and skip lines to an entry, and says which line left it out."""

import re
from collections.abc import Iterable

from collective.feedfiller.reasons import Reason
from collective.feedfiller.sources.entry import Entry
from collective.feedfiller.sources.filters import Filter, wanted

# The reason for an entry that no keep line matches. Any other reason is a skip line.
NOT_KEPT = ""
_COMMA = re.compile(r"[,，](?!\d{3})")
_TERM = re.compile(r'\s*(/.*?/i?(?=\s*(?:[,，]|$))|(?:"[^"]*"|\([^()]*\)|,\d{3}|[^,，])+)')


class Screen:
    """A folder's keep and skip lines."""

    def __init__(self, keep: Iterable[str], skip: Iterable[str]) -> None:
        self._keep = keep_filter(keep)
        self._skips = {line.strip(): Filter([line]) for line in skip}
        self._no_lines = Filter([])

    def __bool__(self) -> bool:
        return any([self._keep, *self._skips.values()])

    def why_left_out(self, entry: Entry) -> str | None:
        """Return the first skip line that matches, or NOT_KEPT, or None if the entry is kept."""
        for line, skip in self._skips.items():
            if not wanted(entry, self._no_lines, skip):
                return line
        return None if wanted(entry, self._keep, self._no_lines) else NOT_KEPT

    @property
    def problem(self) -> str:
        """A sentence on a pattern that has run out of time, or ""."""
        slow = (pattern for one in (self._keep, *self._skips.values()) for pattern in one.runaways)
        return next(
            (
                Reason(
                    "filter_too_slow",
                    "The filter /${pattern}/ takes too long, so it was not applied.",
                    pattern=one,
                )
                for one in slow
            ),
            "",
        )


def keep_filter(lines: Iterable[str]) -> Filter:
    """Return the filter for keep lines, in which a comma does what a new line does."""
    return Filter(term for line in lines for term in alternatives_in(line))


def alternatives_in(line: str) -> list[str]:
    """Return the parts of a keep line between its commas."""
    terms = _TERM.findall(line) if _COMMA.search(line) else [line]
    try:
        Filter(terms)
    except ValueError:  # The comma is part of something larger.
        return [line]
    return terms
