"""JSONPath and regular expression selectors."""

import re
from collections.abc import Callable
from math import prod
from typing import TYPE_CHECKING, Any

from collective.feedfiller.limits import LIMITS
from collective.feedfiller.selectors.errors import SelectorError
from collective.feedfiller.selectors.values import data_of, source_of

if TYPE_CHECKING:
    import regex


def json_path(expression: str) -> Callable[[Any], list[Any]]:
    """A match that is an array gives its members, so `$.stories` needs no `[*]`."""
    import jsonpath  # Slow to import, and few selectors need it.

    try:
        path = jsonpath.compile(expression.strip())
    except jsonpath.JSONPathError as error:
        raise SelectorError(f"json:{expression}", error.message) from None

    def matches(data: Any) -> list[Any]:
        if isinstance(data, str):  # The library would read it as JSON.
            return [data] if expression.strip() == "$" else []
        return path.findall(data)

    def select(scope: Any) -> list[Any]:
        found = (match for data in data_of(scope) for match in matches(data))
        members = (match if isinstance(match, list) else [match] for match in found)
        return [value for values in members for value in values if value is not None]

    return select


def pattern(expression: str) -> Callable[[Any], list[Any]]:
    """Each match gives a record of its named groups, or else its first group, or else itself."""
    compiled = compile_pattern(expression)

    def select(scope: Any) -> list[Any]:
        matches = compiled.finditer(source_of(scope))
        if compiled.groupindex:
            return list(map(_record, matches))
        return [text for match in matches if (text := match[min(compiled.groups, 1)])]

    return select


def unrolled_copies(expression: str) -> int:
    """Counted repeats are unrolled when compiled, which happens outside any time limit."""
    repeats = re.findall(r"(\)?)\{(\d{1,12})(?:,\d*)?\}", expression)
    inner = max([1, *(int(count) for group, count in repeats if not group)])
    return inner * prod(int(count) or 1 for group, count in repeats if group)


def compile_pattern(expression: str) -> "regex.Pattern":
    import regex  # As above.

    if unrolled_copies(expression) > LIMITS.filter_repeats:
        cause = f"it repeats more than the limit of {LIMITS.filter_repeats:,} times"
        raise SelectorError(f"regex:{expression}", cause)
    try:
        return regex.compile(expression, regex.DOTALL | regex.MULTILINE)
    except regex.error as error:
        raise SelectorError(f"regex:{expression}", error) from None


def _record(match: "regex.Match") -> dict[str, Any]:
    """A repeated group gives a list. A group with named groups in it gives a list of records."""
    captures = sorted(
        (start, -end, number, name)
        for name, number in match.re.groupindex.items()
        for start, end in match.spans(name)
        if start < end
    )
    top: list[tuple] = []
    holders = [(len(match.string), top)]
    for start, minus_end, _, name in captures:
        while -minus_end > holders[-1][0]:
            holders.pop()
        inner: list[tuple] = []
        holders[-1][1].append((name, match.string[start:-minus_end], inner))
        holders.append((-minus_end, inner))
    return _fields(top)


def _fields(captures: list[tuple]) -> dict[str, Any]:
    fields: dict[str, list[Any]] = {}
    for name, text, inner in captures:
        fields.setdefault(name, []).append(_fields(inner) if inner else text)
    return {
        name: values[0] if len(values) == 1 and isinstance(values[0], str) else values
        for name, values in fields.items()
    }
