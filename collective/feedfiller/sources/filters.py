"""Keeping or skipping entries by what they say."""

import unicodedata
from collections.abc import Iterable

import regex

from collective.feedfiller.flaying.text import plain_text
from collective.feedfiller.limits import LIMITS, Limits
from collective.feedfiller.selectors.regexes import check_length, compile_pattern
from collective.feedfiller.sources.entry import Entry

# These scripts put no space between words, or, as Korean does, none before a particle.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_LETTER = rf"[\w--[{_UNSPACED}]]"
_PLAIN_MARKS = str.maketrans("‘’‐‑", "''--", "\u00ad\u200b\ufeff")


class Filter:
    """Lines that are each a word, a phrase or a /pattern/. Letter case never counts."""

    def __init__(self, lines: Iterable[str], limits: Limits = LIMITS) -> None:
        self._seconds = limits.filter_seconds
        self._patterns = [_compile(line) for text in lines if (line := _plain(text).strip())]
        # The patterns that ran out of time. Each is given up, so that it costs that time once.
        self.runaways: list[str] = []

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def matches(self, text: str) -> bool:
        """Tell whether any of the lines is found in `text`."""
        text = _plain(text)
        return any(self._finds(pattern, text) for pattern in self._patterns)

    def _finds(self, pattern: regex.Pattern, text: str) -> bool:
        if pattern.pattern not in self.runaways:
            try:
                return bool(pattern.search(text, timeout=self._seconds, concurrent=True))
            except (TimeoutError, MemoryError):
                self.runaways.append(pattern.pattern)
        return False


def wanted(entry: Entry, keep: Filter, skip: Filter) -> bool:
    """Tell whether to keep `entry`. Skipping wins, and a pattern that times out loses no entry."""
    if not keep and not skip:
        return True
    text = "\n".join(
        [entry.title, entry.summary, plain_text(entry.body), entry.author, *entry.tags]
    )
    return not skip.matches(text) and (not keep or keep.matches(text) or bool(keep.runaways))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_PLAIN_MARKS)


def _compile(line: str) -> regex.Pattern:
    flags = regex.IGNORECASE | regex.FULLCASE | regex.MULTILINE
    try:
        if not (given := regex.fullmatch(r"/(.*)/i?", line)):
            check_length(line)
            return regex.compile(_whole_words(line), flags | regex.VERSION1)
        if not given[1]:
            raise ValueError("it is empty")
        return compile_pattern(given[1], flags)
    except ValueError as error:
        raise ValueError(f"The pattern {line[:200]} is wrong: {error}.") from None


def _whole_words(line: str) -> str:
    words = line.strip('"“”„').split() or [line]
    before = f"(?<!{_LETTER})" if regex.match(_LETTER, words[0][0], regex.VERSION1) else ""
    after = f"(?!{_LETTER})" if regex.match(_LETTER, words[-1][-1], regex.VERSION1) else ""
    return before + r"[^\S\n]+".join(map(regex.escape, words)) + after
