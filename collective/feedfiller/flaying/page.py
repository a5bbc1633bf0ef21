"""A downloaded page, as flayers see it."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from lxml import etree
from lxml.html import HtmlElement
from w3lib.encoding import html_to_unicode

from collective.feedfiller.errors import Refusal
from collective.feedfiller.flaying.metadata import Metadata
from collective.feedfiller.urls import absolute

if TYPE_CHECKING:
    from bs4 import BeautifulSoup

# Browsers read on past these tags. libxml2 stops at them.
_EARLY_END = re.compile(rb"</(?:html|body)\s*>", re.IGNORECASE)
_HEAD_TAGS = {"base", "link", "meta", "noscript", "script", "style", "template", "title"}
# lxml.html picks each element's class in Python, which makes every walk of the tree slow.
_ONE_CLASS = etree.ElementDefaultClassLookup(element=HtmlElement)


@dataclass(frozen=True)
class Teaser:
    """What the feed says of the page, as plain text."""

    title: str = ""
    summary: str = ""


@dataclass
class Page:
    content: bytes
    url: str
    content_type: str = "text/html"
    teaser: Teaser = Teaser()
    # The HTTP response's, with lower-case names.
    headers: dict[str, str] = field(default_factory=dict)

    @cached_property
    def source(self) -> str:
        return html_to_unicode(self.content_type, self.content)[1]

    @cached_property
    def tree(self) -> HtmlElement:
        return parse(self.source)

    @cached_property
    def soup(self) -> "BeautifulSoup":
        from bs4 import BeautifulSoup  # Slow to import, and only custom flayers ask for it.

        return BeautifulSoup(self.source, "html.parser")

    @cached_property
    def base_url(self) -> str:
        """What the page's relative links start from."""
        base = self.tree.find("head/base[@href]")
        return self.url if base is None else absolute(base.get("href"), self.url) or self.url

    @cached_property
    def metadata(self) -> Metadata:
        return Metadata(self)


def parse(html: str) -> HtmlElement:
    """A whole document's tree, even for a fragment or for nothing."""
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
    )
    parser.set_element_class_lookup(_ONE_CLASS)
    tree = etree.fromstring(_EARLY_END.sub(b"", html.encode("utf-8", "replace")), parser)
    if parser.error_log.filter_types([etree.ErrorTypes.ERR_RESOURCE_LIMIT]):
        raise Refusal("The page nests its elements deeper than the limit of 2,048 levels.")
    if tree is None:
        return parse("<body>")
    _complete_body(tree)
    return tree


def _complete_body(tree: HtmlElement) -> None:
    """Browsers start the body at an <article> or the like. libxml2 leaves it in the head."""
    body = tree.find("body")
    if body is None:
        body = etree.SubElement(tree, "body")
    for stray in reversed(tree.findall("head/*")):
        if stray.tag not in _HEAD_TAGS:
            body.insert(0, stray)
