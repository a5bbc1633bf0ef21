"""What a rule may say, and the checks that it passes before it is used."""

import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from datetime import date as Day
from functools import lru_cache, partial
from typing import Any

from collective.feedfiller.flaying.patterns import UrlPattern
from collective.feedfiller.selectors import selector
from collective.feedfiller.selectors.records import compile_pattern
from collective.feedfiller.sharing.definitions import (
    Definition,
    Mistake,
    checked_name,
    known_keys,
    name_from,
    parse_toml,
    tidy,
)

FIELDS = ("body", "title", "author", "date", "copyright")
Texts = tuple[str, ...]


@dataclass(frozen=True)
class Replacement:
    find: str = ""
    pattern: str = ""
    new: str = ""

    def apply(self, text: str) -> str:
        if self.pattern:
            return compile_pattern(self.pattern).sub(self.new, text)
        return text.replace(self.find, self.new)


@dataclass(frozen=True)
class Sample:
    """What the rule must give for one page."""

    url: str = ""
    file: str = ""
    contains: Texts = ()
    lacks: Texts = ()
    title: str = ""
    author: str = ""
    date: str = ""
    copyright: str = ""


@dataclass(frozen=True)
class Rule:
    """Its attributes are the keys of the file. docs/rules.rst describes them."""

    name: str = ""
    url: Texts = ()
    url_matches: str = ""
    body: Texts = ()
    title: Texts = ()
    author: Texts = ()
    date: Texts = ()
    copyright: Texts = ()
    strip: Texts = ()
    strip_classes: Texts = ()
    strip_text: Texts = ()
    keep_tags: Texts = ()
    keep_attributes: Texts | None = None
    single_page: Texts = ()
    next_page: Texts = ()
    verify: bool = False
    replace: tuple[Replacement, ...] = ()
    rewrite: tuple[Replacement, ...] = ()
    sample: tuple[Sample, ...] = ()


@lru_cache(maxsize=256)
def read_rule(text: str, name: str = "") -> Rule:
    """Raises a Mistake that names the key and the cause."""
    values = _table(parse_toml(text), _RULE_KEYS)
    if not values.get("url"):
        raise Mistake('url: A rule needs the addresses that it serves, as in url = "post.example".')
    if not any(values[key] for key in values.keys() - {"name", "url", "url_matches", "sample"}):
        raise Mistake('body: The rule does nothing. Give it a selector, as in body = "css:main".')
    return Rule(**{"name": checked_name(name or name_from(values["url"][0])), **values})


def define_rule(text: str, name: str = "") -> Definition:
    rule = read_rule(text, name)
    return Definition(rule.name, tidy(text), rule.url)


def _table(table: Any, readers: dict[str, Callable], where: str = "") -> dict[str, Any]:
    values = {}
    for key, value in known_keys(table, readers, where).items():
        try:
            values[key] = readers[key](value)
        except ValueError as error:
            raise Mistake(f"{where}{key}: {error}") from None
    return values


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("It must be text in quotes.")
    return value


def _texts(value: Any) -> Texts:
    texts = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("It must be text in quotes, or a list of such texts.")
    return tuple(text for text in texts if text.strip())


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("It must be true or false.")
    return value


def _patterns(value: Any) -> Texts:
    aliases = " ".join(_texts(value)).replace(",", " ").split()
    return tuple(dict.fromkeys(str(UrlPattern.parse(alias)) for alias in aliases))


def _selectors(value: Any) -> Texts:
    return tuple(selector(text).source for text in _texts(value))


def _strips(value: Any) -> Texts:
    for text in _selectors(value):
        if re.search(r"(?i)(?:^|\s>>)\s*(?:regex|json):", text):
            raise ValueError("Only css: and xpath: can strip. Use [[replace]] to remove a pattern.")
    return _texts(value)


def _names(value: Any) -> Texts:
    names = tuple(" ".join(_texts(value)).lower().replace(",", " ").split())
    if wrong := [name for name in names if not re.fullmatch(r"[a-z][a-z\d-]*", name)]:
        raise ValueError(f"“{wrong[0]}” is not the name of a tag or an attribute.")
    return names


def _pattern(value: Any) -> str:
    return compile_pattern(_text(value)).pattern


def _day(value: Any) -> str:
    try:
        return Day.fromisoformat(str(value)[:10]).isoformat()
    except ValueError:
        raise ValueError("It must be a day, written as 2026-03-31.") from None


def _each(key: str, readers: dict[str, Callable], value: Any) -> list[tuple[str, dict[str, Any]]]:
    """The tables under `key`, each with how a message names it."""
    tables = enumerate(value if isinstance(value, list) else [value], 1)
    return [(f"{key} {n}.", _table(table, readers, f"{key} {n}.")) for n, table in tables]


def _replacements(key: str, value: Any) -> tuple[Replacement, ...]:
    replacements = []
    for where, values in _each(key, {"find": _text, "pattern": _pattern, "with": _text}, value):
        new, pattern = values.pop("with", ""), values.get("pattern", "")
        if bool(values.get("find")) == bool(pattern):
            raise Mistake(f"{where}find: Give either find or pattern.")
        if pattern:
            try:
                # With an empty alternative it always matches, so its groups are looked up.
                compile_pattern(f"|{pattern}").sub(new, "", count=1)
            except Exception as error:  # noqa: BLE001 - the library raises several kinds.
                raise Mistake(f"{where}with: It does not fit the pattern: {error}.") from None
        replacements.append(Replacement(new=new, **values))
    return tuple(replacements)


def _samples(value: Any) -> tuple[Sample, ...]:
    readers: dict[str, Callable] = {field.name: _text for field in fields(Sample)}
    tables = _each("sample", readers | {"contains": _texts, "lacks": _texts, "date": _day}, value)
    for where, values in tables:
        if not values.get("url"):
            raise Mistake(f"{where}url: A sample needs the address of its page.")
    return tuple(Sample(**values) for _, values in tables)


_RULE_KEYS: dict[str, Callable] = {
    "name": checked_name,
    "url": _patterns,
    "url_matches": _pattern,
    **dict.fromkeys((*FIELDS, "single_page", "next_page"), _selectors),
    "strip": _strips,
    "strip_classes": _texts,
    "strip_text": _texts,
    "keep_tags": _names,
    "keep_attributes": _names,
    "verify": _flag,
    "replace": partial(_replacements, "replace"),
    "rewrite": partial(_replacements, "rewrite"),
    "sample": _samples,
}
