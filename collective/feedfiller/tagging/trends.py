"""Counts the items that a filter finds, by day or week. It reads indexes only."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from collective.feedfiller.content.dates import site_zone
from collective.feedfiller.i18n import _
from collective.feedfiller.search.filters import BadFilter, ItemFilter
from collective.feedfiller.search.selection import Selection, indexed
from collective.feedfiller.tagging.topics import Topics

MOST_SERIES = 12
_DAYS = {"day": 1, "week": 7}
# For each split, its index and the filter's parameter.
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
        days = _days_of(Selection.inside(folder, self.filter).records)
        first, last = min(days.values(), default=date.max), max(days.values(), default=date.min)
        self.by = by or ("week" if (last - first).days > _MOST_DAYS else "day")
        self.step = timedelta(_DAYS[self.by])
        starts = {record: self._start_of(day) for record, day in days.items()}
        count = (last - self._start_of(first)) // self.step + 1 if days else 0
        self.periods = [self._start_of(first) + number * self.step for number in range(count)]
        self.all = Series("", Counter(starts.values()))
        named = self._split(starts) if self.split else []
        named.sort(key=lambda series: (-series.counts.total(), series.name))
        self.series, self.further_series = named[:MOST_SERIES], len(named[MOST_SERIES:])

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

    def _split(self, starts: dict[int, date]) -> list[Series]:
        index, parameter = _SPLITS[self.split]
        values = indexed(index)
        # As in the filter, letter case does not count.
        counts: dict[str, Counter[date]] = defaultdict(Counter)
        spellings: dict[str, str] = {}
        for record, start in starts.items():
            value = values.get(record) or ()
            names = [value] if isinstance(value, str) else value
            folded = {name.casefold(): name for name in names}
            spellings.update(folded)
            for name in folded:
                counts[name][start] += 1
        wanted = set(counts)
        if self.split == "topic":
            wanted &= {name.casefold() for name in Topics(self.folder).examples}
        # A listing takes one tag, so a bar for a second one could not be listed.
        if parameter == "tag" and self.filter.tag:
            wanted &= {self.filter.tag.casefold()}
        return [Series(spellings[name], counts[name]) for name in wanted]


def _days_of(records: Iterable[int]) -> dict[int, date]:
    """Return each record's day in the site's time zone."""
    zone, keys = ZoneInfo(site_zone()), indexed("article_date")

    def day_of(key: int) -> date:
        # A DateIndex counts minutes in UTC, as if each month had 31 days.
        days, minutes = divmod(key, 24 * 60)
        months, day = divmod(days - 1, 31)
        year, month = divmod(months - 1, 12)
        moment = datetime(year, month + 1, day + 1, tzinfo=UTC) + timedelta(minutes=minutes)
        return moment.astimezone(zone).date()

    return {record: day_of(keys[record]) for record in records}
