"""Keeping or skipping entries by what they say."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Self
from urllib.parse import urlsplit

import regex

from collective.feedfiller.analysis.letters import UNSPACED, normalized, unaccented
from collective.feedfiller.analysis.query import (
    And,
    Not,
    Or,
    Query,
    QueryError,
    Term,
    has_syntax,
    parse,
    quoted,
    sought,
)
from collective.feedfiller.flaying.text import plain_text
from collective.feedfiller.limits import LIMITS, Limits
from collective.feedfiller.reasons import Reason
from collective.feedfiller.selectors.regexes import check_length, compile_pattern
from collective.feedfiller.sources.entry import Entry

# A passage has about so many characters, and so many of them before its first match.
PASSAGE_LENGTH, _LEAD = 240, 80
_MATCHES_OF_A_TERM = 50
_LETTER = rf"[\w--[{UNSPACED}]]"
_FLAGS = regex.IGNORECASE | regex.FULLCASE | regex.MULTILINE
_PATTERN = regex.compile(r"/(.*)/i?")
# The field of a Term whose text is a regular expression.
_REGEX = "regex"


@dataclass
class _Document:
    text: str
    source: str = ""
    author: str = ""

    @cached_property
    def unaccented(self) -> str:
        return unaccented(self.text)


class Filter:
    """Lines that are each a word, a phrase, a query or a /pattern/. Letter case never counts.

    Raises a ValueError that names the line if one is wrong.
    """

    def __init__(self, lines: Iterable[str], limits: Limits = LIMITS) -> None:
        self._seconds = limits.filter_seconds
        self._patterns: dict[Term, regex.Pattern] = {}
        self._queries = [self._read(line) for text in lines if (line := normalized(text).strip())]
        # The patterns that ran out of time. Each is given up, so that it costs that time once.
        self.runaways: list[str] = []

    @classmethod
    def of_search(cls, words: str) -> Self:
        """Return a filter that finds the passages for a search box's `words`, if they are right."""
        try:
            terms = list(sought(parse(unaccented(normalized(words)))))
        except QueryError:
            terms = []
        made = cls([])
        made._queries = [replace(term, is_prefix=not term.is_quoted) for term in terms]
        return made

    def __bool__(self) -> bool:
        return bool(self._queries)

    def matches(self, text: str, source: str = "", author: str = "") -> bool:
        """Tell whether any line matches `text`. `source` is the host that published it."""
        document = _Document(normalized(text), source, author)
        return any(self._holds(query, document) for query in self._queries)

    def passage(self, text: str, source: str = "", author: str = "") -> str:
        """Return the words around the best match in `text`, or "" if no words of it matched."""
        return "".join(piece for piece, _ in self.marked_passage(text, source, author))

    def marked_passage(
        self, text: str, source: str = "", author: str = ""
    ) -> list[tuple[str, bool]]:
        """Return the passage in pieces of plain text, each with whether it is a match."""
        document = _Document(normalized(text), source, author)
        held = (query for query in self._queries if self._holds(query, document))
        terms = {term for query in held for term in sought(query)}
        found = [self._spans(term, document, _MATCHES_OF_A_TERM) for term in terms]
        return _passage(document.text, found) if any(found) else []

    def _read(self, line: str) -> Query:
        try:
            if given := _PATTERN.fullmatch(line):
                if not given[1]:
                    raise ValueError(Reason("pattern_empty", "it is empty"))
                self._patterns[term := Term(given[1], _REGEX)] = compile_pattern(given[1], _FLAGS)
                return term
            check_length(line)
            return parse(line, join_words=True) if has_syntax(line) else Term(_phrase_in(line))
        except ValueError as error:
            raise ValueError(
                Reason(
                    "pattern_wrong",
                    "The pattern ${pattern} is wrong: ${cause}.",
                    pattern=line[:200],
                    cause=error,
                )
            ) from None

    def _holds(self, query: Query, document: _Document) -> bool:
        match query:
            case Not(part):
                return not self._holds(part, document)
            case And(parts):
                return all(self._holds(part, document) for part in parts)
            case Or(parts):
                return any(self._holds(part, document) for part in parts)
            case Term(field="source"):
                return is_from(document.source, query)
            case Term(field="author"):
                return is_by(document.author, query)
        return bool(self._spans(query, document, 1))

    def _spans(self, term: Term, document: _Document, most: int) -> list[tuple[int, int]]:
        if (pattern := self._patterns.get(term)) is None:
            pattern = self._patterns[term] = _whole_words(term)
        if pattern.pattern in self.runaways:
            return []
        # Whoever types an accent means it.
        is_exact = term.field == _REGEX or unaccented(term.text) != term.text
        text = document.text if is_exact else document.unaccented
        try:
            found = pattern.finditer(text, timeout=self._seconds, concurrent=True)
            return [match.span() for match in islice(found, most)]
        except (TimeoutError, MemoryError):
            self.runaways.append(pattern.pattern)
            return []


def wanted(entry: Entry, keep: Filter, skip: Filter) -> bool:
    """Tell whether to keep `entry`. Skipping wins, and a pattern that times out loses no entry."""
    if not keep and not skip:
        return True
    text = "\n".join(
        [entry.title, entry.summary, plain_text(entry.body), entry.author, *entry.tags]
    )
    told = text, urlsplit(entry.link).hostname or "", entry.author
    return not skip.matches(*told) and (not keep or keep.matches(*told) or bool(keep.runaways))


def is_from(host: str, term: Term) -> bool:
    """Tell whether a `source:` term names this host, or a domain that it is in."""
    name = term.text.lower().rpartition("//")[2].rstrip("/").removeprefix("www.")
    return f".{name}{'' if term.is_prefix else '/'}" in f".{host.lower()}/"


def is_by(author: str, term: Term) -> bool:
    """Tell whether an `author:` term is in these names, as whole words."""
    words = _whole_words(replace(term, text=unaccented(normalized(term.text))))
    return bool(words.search(unaccented(normalized(author))))


def as_phrase(line: str) -> str:
    """Return a line that finds the words of `line` as they stand, even if they spell a query."""
    plain = normalized(line).strip()
    is_query = has_syntax(plain) and not _PATTERN.fullmatch(plain)
    return quoted(_phrase_in(plain)) if is_query else line


def _phrase_in(line: str) -> str:
    return line.strip('"').strip() or line


def _whole_words(term: Term) -> regex.Pattern:
    words = term.text.split()
    before = f"(?<!{_LETTER})" if regex.match(_LETTER, words[0][0], regex.VERSION1) else ""
    after = f"(?!{_LETTER})" if regex.match(_LETTER, words[-1][-1], regex.VERSION1) else ""
    phrase = r"[^\S\n]+".join(map(regex.escape, words))
    ending = f"{_LETTER}*" if term.is_prefix else after
    return regex.compile(before + phrase + ending, _FLAGS | regex.VERSION1)


def _passage(text: str, found: list[list[tuple[int, int]]]) -> list[tuple[str, bool]]:
    """`found` has the spans of each term. The passage is the first that has the most terms."""
    spans = sorted(span for some in found for span in some)

    def terms_from(first: int) -> int:
        last = first + PASSAGE_LENGTH - _LEAD
        return sum(any(first <= start < last for start, _ in some) for some in found)

    first = max((start for start, _ in spans[:_MATCHES_OF_A_TERM]), key=terms_from)
    paragraph = text.rfind("\n", 0, first) + 1
    start = max(first - _LEAD, paragraph)
    if start > paragraph:
        start = text.find(" ", start, first) + 1 or start
    end = start + PASSAGE_LENGTH
    if end < len(text) and (space := text.rfind(" ", end - 30, end)) > 0:
        end = space
    pieces, place = [("… " * (start > paragraph), False)], start
    for left, right in spans:
        if place <= left < end:
            pieces += [(text[place:left], False), (text[left : min(right, end + _LEAD)], True)]
            place = right
    pieces.append((text[place:end] + " …" * (max(place, end) < len(text)), False))
    return [(piece.replace("\n", " "), is_match) for piece, is_match in pieces if piece]
