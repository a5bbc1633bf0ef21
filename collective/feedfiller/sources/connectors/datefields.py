"""Reading a field as a date or a time, with a format, a language and a zone."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache
from itertools import pairwise
from typing import Any

from collective.feedfiller.dates import read_date

_DATE_CODE = re.compile(r"%[djBm]")
_YEAR_CODE = re.compile(r"%[yY]")
_NAMES_UTC = re.compile(r"\d\s*(?:Z|UTC?|GMT|WET)\b|:\d\d\s*[-+]00:?00\b|^\d{10,13}$")
_EITHER_WAY = re.compile(r"(?<![\d/])0?(1[0-2]|[1-9])/0?(?!\1/)(1[0-2]|[1-9])/\d\d")
_ONLY_A_TIME = re.compile(r"\D{0,20}\d\d?(?:[:.h]\d\d(?![.\d])|\s?[ap]\.?m\b)", re.IGNORECASE)
# A listing that steps back by less than this is out of order, and has not passed midnight.
_NIGHT = timedelta(hours=6)


class ClockTime(datetime):
    """A time of day that was put on its page's day, and may belong to the next."""


def read_date_field(text: str, form: str, language: str, zone: tzinfo, day: date) -> datetime:
    """Raises a ValueError that says what to do."""
    if form:
        moment: datetime | None = _by_format(text, form, language, day)
    else:
        moment = _as_written(text, language, day)
    if moment is None:
        raise ValueError(f"“{text[:60]}” is no date or time. Give its format")
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def check_format(form: str) -> str:
    if wrong := re.search(r"%-?+(?![aAbBdefHIjmMpSyYzZ%]).?", form.replace("%%", "")):
        raise ValueError(f"{wrong[0]} is no code of a date format, such as %d, %B, %Y or %H.")
    codes = re.findall(r"%-?(\w)", form.replace("%b", "%B").replace("%e", "%d"))
    if not codes or len(set(codes)) < len(codes):
        raise ValueError("A format has codes such as %d.%m.%Y, and each of them once.")
    return form


def locale_of(language: str) -> Any:
    """Babel's, or None."""
    return _locale(language.strip().replace("-", "_")) if language else None


def past_midnight(records: list[dict[str, Any]]) -> None:
    """Move the starts that follow midnight, in one channel's listing, to the next day."""
    starts = [record["start"] for record in records]
    days = [0]
    for before, after in pairwise(starts):
        days.append(days[-1] + (before - after > _NIGHT))
    # A listing may open with the programme that began the evening before.
    eve = days.count(0) == 1 and any(
        day == 1 and start.hour >= 12 for day, start in zip(days, starts, strict=False)
    )
    for record, day in zip(records, days, strict=False):
        record["start"] += timedelta(day - eve)


def _as_written(text: str, language: str, day: date) -> datetime | None:
    day_first = _day_first(language) if _EITHER_WAY.search(text) else False
    if day_first is None:
        raise ValueError(f"“{text[:60]}” can be read in two ways. Give a format or a language")
    moment = read_date(text, day_first=day_first)
    moment = moment or read_date(_in_english(text, language), day_first=day_first)
    if not moment and _ONLY_A_TIME.match(text) and (clock := read_date(f"{day} {text}")):
        moment = ClockTime.combine(clock, clock.timetz())
    if moment and not moment.utcoffset() and not _NAMES_UTC.search(text):
        return moment.replace(tzinfo=None)
    return moment


def _by_format(text: str, form: str, language: str, day: date) -> datetime:
    written, form = _in_english(text, language), _in_english(form, language).replace("%-", "%")
    form = form.replace("%b", "%B").replace("%e", "%d")
    # A weekday adds nothing, and some languages spell one like a month.
    if re.search("%[aA]", form):
        written = _without_weekday(text, language)
        form = re.sub("%[aA]", "", form).strip()
    years = [""] if _YEAR_CODE.search(form) else [f" {day.year + step}" for step in (0, -1, 1)]
    readings = []
    for year in years:
        with suppress(ValueError):
            readings.append(datetime.strptime(written + year, form + (year and " %Y")))
    if not readings:
        raise ValueError(f"“{text[:60]}” does not fit its format")
    if not _DATE_CODE.search(form) and not _YEAR_CODE.search(form):
        return ClockTime.combine(day, readings[0].timetz())
    moment = min(readings, key=lambda reading: abs(reading.date() - day))
    return moment.replace(tzinfo=UTC) if "%Z" in form or form.endswith("Z") else moment


def _without_weekday(text: str, language: str) -> str:
    weekday = _names(language or "en", "days")[0]
    return _in_english(weekday.sub("", text, count=1), language).strip()


def _in_english(text: str, language: str) -> str:
    pattern, months = _names(language, "months")
    english = locale_of("en").months["format"]["wide"]
    return pattern.sub(lambda name: english[months[name.lastindex or 0]], text)


@lru_cache(maxsize=64)
def _names(language: str, kind: str) -> tuple[re.Pattern[str], dict[int, int]]:
    """A pattern with a group for each name, and the number that each group stands for."""
    numbers = {
        name.rstrip("."): number
        for locale in filter(None, (locale_of("en"), locale_of(language)))
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for number, full in getattr(locale, kind)[context][width].items()
        for name in (full, full[:3] if kind == "days" else full)
        # Where months have numbers for names, as in Japanese, they are read as numbers.
        if not name[0].isdecimal()
    }
    names = sorted(numbers, key=len, reverse=True)
    groups = "|".join(f"({re.escape(name)})" for name in names)
    pattern = re.compile(rf"(?<![^\W\d]|%)(?:{groups})(?![^\W\d])", re.IGNORECASE)
    return pattern, dict(enumerate(map(numbers.__getitem__, names), 1))


def _day_first(language: str) -> bool | None:
    locale = locale_of(language)
    if locale is None or (locale.language == "en" and not locale.territory):
        return None
    pattern = locale.date_formats["short"].pattern
    return pattern.index("d") < pattern.index("M")


@lru_cache(maxsize=64)
def _locale(name: str) -> Any:
    from babel import Locale, UnknownLocaleError  # Slow to import, and seldom needed.

    try:
        return Locale.parse(name)
    except (ValueError, UnknownLocaleError):
        return None
