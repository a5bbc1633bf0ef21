"""The flayer for pages that have no rule."""

from lxml.html import HtmlElement

from collective.feedfiller.flaying.flayer import Flayer
from collective.feedfiller.flaying.page import Page


class AutomaticFlayer(Flayer):
    name = "automatic"

    def body(self, page: Page) -> HtmlElement | None:
        return page.tree.find(".//article")
