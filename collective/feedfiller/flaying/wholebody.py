"""The flayer of last resort."""

from lxml.html import HtmlElement

from collective.feedfiller.flaying.flayer import Flayer
from collective.feedfiller.flaying.page import Page


class WholeBodyFlayer(Flayer):
    """Keeps everything, so that no text is lost when no other flayer finds the article."""

    name = "whole-body"
    guesses = True

    def body(self, page: Page) -> HtmlElement | None:
        return page.tree.find("body")
