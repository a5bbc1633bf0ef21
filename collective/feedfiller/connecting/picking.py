"""What a click does to a description. It runs in a subprocess, and imports no Plone."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from collective.feedfiller.connecting.sampling import lower_keys, matches
from collective.feedfiller.definitions import parse_toml
from collective.feedfiller.definitions.editing import with_values
from collective.feedfiller.definitionstore import picker
from collective.feedfiller.errors import Refusal
from collective.feedfiller.flaying.page import Page
from collective.feedfiller.selectors import Document, selector, text_of
from collective.feedfiller.selectors.proposing import (
    by_opening,
    by_position,
    candidates,
    descriptions,
    propose,
)
from collective.feedfiller.selectors.values import is_element

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
# These are mostly a part of an entry, and not all of it.
_PARTS = {*_HEADINGS, "a", "b", "em", "font", "header", "i", "p", "span", "strong", "td", "th"}
_ENTRIES = {"article", "li", "tr"}
_MOST_TRIES = 40
_MOST_JUDGED = 30


@dataclass(frozen=True)
class Click:
    # A field's name, "entry" or "next".
    tool: str
    number: int
    # One of the options of an earlier answer, in place of the best.
    choice: str = ""


def pick(text: str, page: Page, click: Click) -> dict[str, Any]:
    """The changed text, and the selectors that could stand for the element."""
    values, root = lower_keys(parse_toml(text)), page.tree
    element, document = picker.element_at(root, click.number), Document(page.source, tree=root)
    entries = list(filter(is_element, matches(values.get("items"), document)))
    changes: dict[str, str] = {}
    if click.tool == "next":
        key, sources = "paging.next", _for_next_page(_link_at(element))
    elif click.tool == "entry":
        key, sources = "items", _for_entries(element)
    else:
        if not (name := "_".join(re.findall(r"\w[\w-]*", click.tool.lower()))[:50]):
            raise Refusal("Give the field a name first.")
        if click.tool == "title" and _entry_of(element, entries) is None:
            changes["items"] = _for_entries(entry_around(_link_at(element)))[0]
            entries = selector(changes["items"]).select(root)
        if (entry := _entry_of(element, entries)) is None:
            raise Refusal("Click inside one of the entries. A click on a title finds them.")
        if click.tool == "title":
            changes["fields.link"] = _for_field(_link_at(element, entry), entry, entries)[0]
        key, sources = f"fields.{name}", _for_field(element, entry, entries)
    changes[key] = click.choice or sources[0]
    changed = with_values(text, {_path(one, values): [source] for one, source in changes.items()})
    return {"text": changed, "choice": changes[key], "options": picker.options(sources, root)}


def entry_around(link: HtmlElement) -> HtmlElement:
    """The largest element around `link` that repeats about as often as such links do."""
    best, most, steps = link, 0, ""
    for element in [link, *link.iterancestors()][:-2]:
        count = sum(bool(one.xpath(f"self::*{steps}[@href]")) for one in _peers(element))
        # A row with several links is one entry, but a column of entries is none.
        takes_parts = best.tag in _PARTS and count > 1 and 4 * count > most
        if count < most and not takes_parts:
            break
        best, most = element, count
        if element.tag in _ENTRIES or (count == 1 and element.tag not in _PARTS):
            break
        steps = f"/*[name()={element.tag!r}]{steps}"
    return best


def _peers(element: HtmlElement) -> list[HtmlElement]:
    """Those that stand in the same kind of place, and look alike."""
    peers = [element.getroottree().getroot()]
    for step in [element, *element.iterancestors()][-2::-1]:
        kin = [child for parent in peers for child in parent if child.tag == step.tag]
        marks = set(descriptions(step)) - {step.tag}
        alike = [one for one in kin if marks & set(descriptions(one))] if marks else kin
        # A mark that only it has, such as "first", says nothing of its kind.
        is_lone = step is element and len(alike) == 1
        peers = [one for one in kin if one.getparent() is step.getparent()] if is_lone else alike
    return peers


def _for_entries(entry: HtmlElement) -> list[str]:
    root, peers = entry.getroottree().getroot(), set(_peers(entry))
    linked = {one for one in peers if one.xpath("descendant-or-self::a[@href]")} or peers

    def unlikeness(source: str) -> float:
        found = set(selector(source).select(root))
        return round((len(linked - found) + len(found - peers)) / len(linked), 1)

    tries = list(islice(candidates(entry, root), _MOST_TRIES))
    if re.fullmatch(r"[a-z][a-z\d]*", entry.tag):
        tries.append(f"{by_position(entry.getparent(), root)} > {entry.tag}")
    return sorted(dict.fromkeys(tries or [by_position(entry, root)]), key=unlikeness)


def _for_field(element: HtmlElement, entry: HtmlElement, entries: list[HtmlElement]) -> list[str]:
    def counts(source: str) -> list[int]:
        return [len(selector(source).select(other)) for other in entries[:_MOST_JUDGED]]

    def misses(source: str) -> int:
        return sum(count != 1 for count in counts(source))

    tries = list(propose(element, entry))
    own = {f"css:{one}" for one in descriptions(element)}
    # Within one entry a tag is often enough, though a class that says what it is comes first.
    bare = f"css:{element.tag}"
    if element.tag.isalnum() and selector(bare).select(entry) == [element]:
        tries.insert(sum(one in own for one in tries), bare)
    # A field that few entries have must not become whatever stands in its place in the others.
    named = [one for one in tries if one in own and max(found := counts(one)) == 1 < sum(found)]
    return list(dict.fromkeys([*named, *sorted(tries, key=misses)]))


def _for_next_page(link: HtmlElement) -> list[str]:
    """Its words come before its place, which a link to the previous page takes on page 2."""
    proposed, own = list(propose(link)), {f"css:{one}" for one in descriptions(link)}
    words = [by_opening(link)] if text_of(link) and not text_of(link).isdecimal() else []
    return list(dict.fromkeys([*(one for one in proposed if one in own), *words, *proposed]))


def _link_at(element: HtmlElement, entry: HtmlElement | None = None) -> HtmlElement:
    """The link that the element is, is in or holds, or else the nearest one."""
    around = [element, *element.iterancestors()]
    inside = around[: around.index(entry) + 1] if entry is not None else around
    if links := [one for one in inside if one.tag == "a" and one.get("href")]:
        return links[0]
    for near in inside[: None if entry is not None else 4]:
        if links := near.xpath("descendant-or-self::a[@href]"):
            return links[0]
    raise Refusal("There is no link at that place.")


def _entry_of(element: HtmlElement, entries: Iterable[HtmlElement]) -> HtmlElement | None:
    known = set(entries)
    return next((one for one in [element, *element.iterancestors()] if one in known), None)


def _path(key: str, values: dict[str, Any]) -> str:
    """A field that is a table keeps its other keys."""
    table, _, name = key.partition(".")
    return f"{key}.select" if isinstance(lower_keys(values.get(table)).get(name), dict) else key
