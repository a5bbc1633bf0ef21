"""Selectors, as rules and connectors write them: `css:`, `xpath:`, `regex:` and `json:`.

    document = Document(source)                  # HTML, XML, JSON or plain text
    for entry in selector("css:li.story").select(document):
        link = selector("css:a::attr(href)").text(entry)

A selector gives a list of values: elements, text, or JSON data. Each value can be the scope of
another selector, of any kind, and `a >> b` says so in one line:

    css:script#state >> json:$.story.html >> css:p

A pattern from a user may run for ever, so select only in a process that can be killed.
"""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from collective.feedfiller.selectors.errors import SelectorError
from collective.feedfiller.selectors.paths import css, xpath
from collective.feedfiller.selectors.records import json_path, pattern
from collective.feedfiller.selectors.values import Document, text_of

__all__ = ["Document", "Selector", "SelectorError", "selector", "text_of"]

Step = Callable[[Any], list[Any]]
Namespaces = tuple[tuple[str, str], ...]

_THEN = re.compile(r"\s+>>\s+(?=(?:css|xpath|regex|json):)", re.IGNORECASE)


class Selector:
    def __init__(self, source: str, namespaces: Namespaces = ()) -> None:
        self.source, self._namespaces = source, namespaces
        self._steps = [_step(part, dict(namespaces)) for part in _THEN.split(source.strip())]

    def __reduce__(self) -> tuple:
        return _compiled, (self.source, self._namespaces)

    def select(self, scope: Any) -> list[Any]:
        """What matches in `scope`: a Document, or a value that a selector gave."""
        values = [scope]
        for step in self._steps:
            values = [found for value in values for found in step(value)]
        return values

    def texts(self, scope: Any) -> list[str]:
        """The text of each match that has any."""
        return [text for value in self.select(scope) if (text := text_of(value))]

    def text(self, scope: Any) -> str:
        return next(filter(None, map(text_of, self.select(scope))), "")


def selector(source: str, namespaces: Mapping[str, str] | None = None) -> Selector:
    """Raises a SelectorError that says what is wrong. An XML document's own prefixes work too."""
    return _compiled(source, tuple(sorted(namespaces.items())) if namespaces else ())


@lru_cache(maxsize=4096)
def _compiled(source: str, namespaces: Namespaces) -> Selector:
    return Selector(source, namespaces)


def _step(source: str, namespaces: dict[str, str]) -> Step:
    kind, _, expression = source.partition(":")
    makers: dict[str, Callable[[], Step]] = {
        "css": lambda: css(expression, namespaces),
        "xpath": lambda: xpath(expression, namespaces),
        "regex": lambda: pattern(expression),
        "json": lambda: json_path(expression),
    }
    if (make := makers.get(kind.strip().lower())) is None:
        raise SelectorError(source, "it must start with css:, xpath:, regex: or json:")
    if not expression.strip():
        raise SelectorError(source, "nothing follows the colon")
    try:
        return make()
    except RecursionError:
        raise SelectorError(source, "it is nested too deeply") from None
