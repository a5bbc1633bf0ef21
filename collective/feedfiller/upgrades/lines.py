"""Keeps the meaning of format 1's keep, skip and tag lines, which had no operators."""

import re
from collections.abc import Mapping
from typing import Any

from collective.feedfiller.analysis.query import quoted
from collective.feedfiller.sources.filters import as_phrase
from collective.feedfiller.sources.screening import alternatives_in

_TERM = re.compile(r'/.*?/i?(?=\s*(?:[,，]|$))|"[^"]+"|[^,，\s][^,，]*')


def converted_lines(fields: Mapping[str, Any]) -> dict[str, list[str]]:
    """Return those of a folder's `fields` that have lines which would now be read as queries."""
    converters = {"keep": _keep_line, "skip": as_phrase, "tags": _tag_line}
    before = {name: list(fields.get(name) or ()) for name in converters}
    after = {name: list(map(converters[name], lines)) for name, lines in before.items()}
    return {name: lines for name, lines in after.items() if lines != before[name]}


def _keep_line(line: str) -> str:
    # In format 1, a comma was part of the phrase.
    line = as_phrase(line)
    return quoted(line.strip()) if len(alternatives_in(line)) > 1 else line


def _tag_line(line: str) -> str:
    tag, *rest = re.split("[:：]", line.strip("\ufeff").strip(), maxsplit=1)
    words = rest[0] if rest else tag
    terms = _TERM.findall(words)
    # Format 1 needed no comma after a phrase.
    if list(map(as_phrase, terms)) == terms and not re.search(r'"[^",]+"\s*[^\s,，]', words):
        return line
    return f"{tag}: {', '.join(map(as_phrase, terms))}"
