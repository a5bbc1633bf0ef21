"""Counts the items that a filter finds, by day or week. It wakes no item."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from collective.feedfiller.content.dates import site_zone
from collective.feedfiller.i18n import _
from collective.feedfiller.search.filters import BadFilter, ItemFilter
from collective.feedfiller.search.selection import Selection
from collective.feedfiller.tagging.topics import Topics

MOST_SERIES = 12
_DAYS = {"day": 1, "week": 7}
# For each split, its column and the filter's parameter.
_SPLITS = {
    "tag": ("Subject", "tag"),
    "topic": ("Subject", "tag"),
    "source": ("article_source", "source"),
}
# A longer span is counted by week, unless the reader chooses.
_MOST_DAYS = 60


class Series(NamedTuple):
    """The items that have one tag or source, or with no name all, by their periods' first days."""

    name: str
    counts: Counter[date]


class Trend:
    """The counts for a folder. `form` has the listing's filter, `by` and `split`.

    Raises a BadFilter.
    """

    def __init__(self, folder: Any, form: Mapping[str, Any]) -> None:
        self.folder, self.filter = folder, ItemFilter.from_form(form)
        by, self.split = (str(form.get(name) or "").lower() for name in ("by", "split"))
        if by not in ("", *_DAYS):
            raise BadFilter(_("Items can be counted by day or by week."))
        if self.split not in ("", *_SPLITS):
            raise BadFilter(_("Items can be split by tag, topic or source."))
        found, zone = Selection.inside(folder, self.filter), ZoneInfo(site_zone())
        times = found.column("article_date")
        ends = (times.min(), times.max()) if found else (0, 0)
        first, last = (datetime.fromtimestamp(end, zone).date() for end in ends)
        self.by = by or ("week" if (last - first).days > _MOST_DAYS else "day")
        self.step = timedelta(_DAYS[self.by])
        count = (last - self._start_of(first)) // self.step + 1 if found else 0
        self.periods = [self._start_of(first) + number * self.step for number in range(count)]
        starts = [datetime.combine(day, time(), zone).timestamp() for day in self.periods]
        places = np.searchsorted(starts, times, side="right") - 1
        self.all = self._series("", places)
        self.further_series = 0
        self.series = self._split(found, places) if self.split else []

    def address_of(self, series: Series, start: date) -> str:
        """Return the address of the listing that has the items of one bar."""
        since, until = start, start + self.step - timedelta(1)
        if self.filter.since:
            since = max(since, date.fromisoformat(self.filter.since))
        if self.filter.until:
            until = min(until, date.fromisoformat(self.filter.until))
        named = {_SPLITS[self.split][1]: series.name} if series.name else {}
        url = self.folder.absolute_url()
        return self.filter.address(url, since=str(since), until=str(until), **named)

    def rows(self) -> Iterator[list[object]]:
        """Yield a header, and then a row for each period."""
        yield [self.by, "all items", *(series.name for series in self.series)]
        for start in self.periods:
            yield [start, *(series.counts[start] for series in (self.all, *self.series))]

    def _start_of(self, day: date) -> date:
        return day - timedelta(day.weekday()) if self.by == "week" else day

    def _series(self, name: str, places: np.ndarray) -> Series:
        """`places` has the position in `periods` of each item to count."""
        counts = zip(self.periods, np.bincount(places).tolist(), strict=False)
        return Series(name, +Counter(dict(counts)))

    def _split(self, found: Selection, places: np.ndarray) -> list[Series]:
        column, parameter = _SPLITS[self.split]
        values, positions = found.table.coded(column)
        sizes = np.bincount(positions := positions[found.records], minlength=len(values))
        # The positions of the values that have each name. As in the filter, case does not count.
        by_name: dict[str, list[int]] = defaultdict(list)
        spellings: dict[str, str] = {}
        for position in np.flatnonzero(sizes).tolist():
            names = [value] if isinstance(value := values[position], str) else value
            folded = {name.casefold(): name for name in names if name}
            spellings.update(folded)
            for name in folded:
                by_name[name].append(position)
        wanted = set(by_name)
        if self.split == "topic":
            wanted &= {name.casefold() for name in Topics(self.folder).examples}
        # A listing takes one tag, so a bar for a second one could not be listed.
        if parameter == "tag" and self.filter.tag:
            wanted &= {self.filter.tag.casefold()}
        largest = sorted(wanted, key=lambda name: (-sizes[by_name[name]].sum(), spellings[name]))
        self.further_series = len(largest[MOST_SERIES:])
        return [
            self._series(spellings[name], places[np.isin(positions, by_name[name], kind="table")])
            for name in largest[:MOST_SERIES]
        ]
