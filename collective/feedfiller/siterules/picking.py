"""What a click does to a rule. It runs in a subprocess, and imports no Plone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lxml.html import HtmlElement

from collective.feedfiller.definitions.editing import values_in
from collective.feedfiller.definitionstore import picker
from collective.feedfiller.flaying.page import Page
from collective.feedfiller.selectors import Document, SelectorError, selector, text_of
from collective.feedfiller.selectors.proposing import by_opening, descriptions, propose
from collective.feedfiller.selectors.values import is_element
from collective.feedfiller.siterules.previews import changed

# A strip may take this share of the body, besides what was clicked.
_MOST_BESIDES = 0.2


@dataclass(frozen=True)
class Click:
    field: str
    number: int
    # One of the options of an earlier answer, in place of the best.
    choice: str = ""
    # Adds to the body.
    also: bool = False


def pick(text: str, page: Page, click: Click) -> dict[str, Any]:
    """The changed rule's preview, and the selectors that could stand for the element."""
    picking = _Picking(text, page, picker.element_at(page.tree, click.number))
    others, strips = picking.split("strip", picking.removes)
    if click.field == "strip" and strips:
        return changed(text, page, {"strip": others}) | {"options": []}
    options = picker.options(picking.selectors(click.field), page.tree)
    choice = click.choice or options[0]["selector"]
    if click.field == "strip":
        values = {"strip": [*others, choice]}
    else:
        # Alternatives that find nothing here stay, for the site's other layouts.
        unused, used = picking.split(click.field, picking.matches)
        is_union = click.also and used and f"{used[0][:4]}{choice[:4]}" == "css:css:"
        values = {click.field: [*unused, f"{used[0]}, {choice[4:]}" if is_union else choice]}
        if click.field == "body":
            values |= {"strip": others, "verify": []}
    return changed(text, page, values) | {"options": options, "choice": choice}


class _Picking:
    def __init__(self, text: str, page: Page, element: HtmlElement) -> None:
        self.values, self.element = values_in(text), element
        self.document = Document(page.source, tree=page.tree)

    def matches(self, source: str) -> list[Any]:
        try:
            return selector(source).select(self.document)
        except SelectorError:  # The preview says what is wrong with it.
            return []

    def removes(self, strip: str) -> bool:
        found = set(filter(is_element, self.matches(strip)))
        return not found.isdisjoint([self.element, *self.element.iterancestors()])

    def split(self, key: str, test: Any) -> tuple[list[str], list[str]]:
        """The key's selectors that fail `test`, and those that pass."""
        passing = [one for one in self.values.get(key, []) if test(one)]
        return [one for one in self.values.get(key, []) if one not in passing], passing

    def selectors(self, field: str) -> Iterator[str]:
        if field == "strip":
            yield from (one for one in self._alike() if self._spares_the_body(self.matches(one)))
            if self.element.tag in ("p", "h2", "h3", "h4", "li") and text_of(self.element):
                yield by_opening(self.element)
            yield from propose(self.element)
        elif field == "body":
            yield from propose(self.element, fits=self._is_one_text)
        else:
            yield from propose(self.element, fits=self._says_the_same)

    def _alike(self) -> list[str]:
        return [f"css:{one}" for one in descriptions(self.element)]

    def _is_one_text(self, found: list[Any]) -> bool:
        """Many sites cut an article into a row of like boxes, with advertisements between."""
        if found == [self.element]:
            return True
        homes = {tuple(one.iterancestors())[1:] for one in found}
        with_paragraphs = sum(one.find(".//p") is not None for one in found)
        return len(homes) == 1 and with_paragraphs > len(found) / 2

    def _says_the_same(self, found: list[Any]) -> bool:
        """Pages often have a byline twice, for narrow screens and for wide."""
        return {text_of(one) for one in found} == {text_of(self.element)}

    def _spares_the_body(self, found: list[Any]) -> bool:
        bodies = next(filter(None, map(self.matches, self.values.get("body", []))), [])
        body = set(filter(is_element, bodies))
        if any(not set(found).isdisjoint([part, *part.iterancestors()]) for part in body):
            return False
        besides = (e for e in found if e is not self.element and body & set(e.iterancestors()))
        return len(text_of(list(besides))) <= _MOST_BESIDES * len(text_of(list(body)))
