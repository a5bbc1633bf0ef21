"""A page with each piece of its text marked as part of the article or not."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from lxml.html import HtmlElement

from collective.feedfiller.flaying.page import Page
from collective.feedfiller.flaying.rules.blocks import blocks, letters
from collective.feedfiller.flaying.rules.verification import automatic_body, shares
from collective.feedfiller.flaying.text import plain_text
from collective.feedfiller.markup import parse

# In letters. Shorter texts, such as headings, are the same by chance.
_DISTINCT = 25
_LEAST_PLEA = 30
_PLEA_SHARE = 0.5
_SAME_STORY = 0.6
# The start of the file's name, which is the same in each of the picture's sizes.
_PICTURE = re.compile(r'<img [^>]*?src="[^"?]*/([^"?/&]{4,24})[^"/?]*["?]')


class Example:
    """For each element, `wanted` and `unwanted` count its letters. A picture counts as one."""

    def __init__(self, page: Page) -> None:
        body = automatic_body(page)
        self.text = plain_text(body)
        self._pictures = set(_PICTURE.findall(body))
        self.tree = parse(page.source)
        self.blocks = blocks(self.tree)
        lines, whole = set(map(letters, self.text.splitlines())), letters(self.text)
        self.chosen = {
            block.letters
            for block in self.blocks
            if block.letters in lines or (len(block.letters) > _DISTINCT and block.letters in whole)
        }
        self.headline = letters(page.metadata.title)
        self.wanted: Counter[HtmlElement] = Counter()
        self.unwanted: Counter[HtmlElement] = Counter()

    def weigh(self, repeated: set[str]) -> None:
        for block in self.blocks:
            is_plea = block.letters in repeated and block.letters in self.chosen
            if is_plea or block.letters == self.headline:
                continue  # Clean-up and strip_text see to these, wherever they stand.
            counts = self.wanted if block.letters in self.chosen else self.unwanted
            for element, part in block.pieces:
                holder = element if part == "text" else element.getparent()
                counts[holder] += len(letters(getattr(element, part)))
        for image in self.tree.iter("img"):
            addresses = " ".join(image.values())
            self.wanted[image] += any(name in addresses for name in self._pictures)
        for element in reversed(list(self.tree.iterdescendants())):
            for counts in (self.wanted, self.unwanted):
                counts[element.getparent()] += counts[element]

    def totals(self, elements: Iterable[Any]) -> tuple[int, int]:
        """The wanted and the unwanted letters in `elements`, each counted once."""
        given = set(elements)
        outermost = [one for one in given if given.isdisjoint(one.iterancestors())]
        return sum(self.wanted[e] for e in outermost), sum(self.unwanted[e] for e in outermost)

    def container(self, share: float) -> HtmlElement:
        """The innermost box that holds `share` of the article."""
        box, needed = self.tree, share * self.wanted[self.tree]
        while True:
            inner = max(box, key=self.wanted.__getitem__, default=None)
            if inner is None or inner.tag == "p" or self.wanted[inner] < needed:
                return box
            box = inner


def different_stories(pages: Sequence[Page]) -> list[Example]:
    examples: list[Example] = []
    for example in map(Example, pages):
        is_copy = any(min(shares(example.text, other.text)) > _SAME_STORY for other in examples)
        if any(example.chosen) and not is_copy:
            examples.append(example)
    return examples


def repeated_texts(examples: Sequence[Example]) -> set[str]:
    """The letters of each paragraph that many of the pages share, such as a plea."""
    counts = Counter(text for one in examples for text in {block.letters for block in one.blocks})
    least = max(2, _PLEA_SHARE * len(examples))
    return {text for text, count in counts.items() if count >= least and len(text) >= _LEAST_PLEA}
