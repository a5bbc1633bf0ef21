"""Searching a whole page without making a Python object for each of its elements."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from lxml.html import HtmlElement

from collective.feedfiller.flaying.metadata.reading import (
    LONGEST,
    UNSEEN,
    Line,
    lines_after,
    lines_from,
    pattern,
)

# Finding a hit's place takes a walk through the tree, so their number is bounded.
_MOST_HITS = 12


class Hit(NamedTuple):
    """A text node or an attribute's value."""

    text: str
    # For a tail, the element that it follows.
    element: HtmlElement
    is_tail: bool

    @property
    def holder(self) -> HtmlElement:
        return self.element.getparent() if self.is_tail else self.element

    def lines(self) -> Iterator[Line]:
        """What a reader sees from here on."""
        return lines_after(self.element) if self.is_tail else lines_from(self.element)


class Index:
    """All the strings that an XPath selects."""

    def __init__(self, tree: HtmlElement, path: str) -> None:
        self._tree, self._path = tree, path

    def search(self, *hints: str, regex: str = "", backwards: bool = False) -> Iterator[Hit]:
        """The first few different strings that hold one of `hints`, and also `regex` if given.

        Looking for plain hints is much quicker than running a pattern over everything.
        """
        places = {place for hint in hints for place in self._places(hint)}
        seen: set[str] = set()
        for place in sorted(places, reverse=backwards):
            text = self._values[place]
            if text not in seen and pattern(regex).search(text):
                seen.add(text)
                (node,) = self._tree.xpath(f"({self._path})[{place + 1}]")
                hit = Hit(text, node.getparent(), node.is_tail)
                if hit.holder.tag not in UNSEEN:
                    yield hit
                if len(seen) == _MOST_HITS:
                    return

    def _places(self, hint: str) -> Iterator[int]:
        joined = self._joined
        place = start = 0
        while (found := joined.find(hint, start)) >= 0:
            place += joined.count("\0", start, found)
            yield place
            start = joined.index("\0", found)

    @cached_property
    def _values(self) -> list[str]:
        return self._tree.xpath(self._path, smart_strings=False)

    @cached_property
    def _joined(self) -> str:
        # The long ones are scripts and paragraphs.
        return "\0".join([*[text if len(text) < 2 * LONGEST else "" for text in self._values], ""])
