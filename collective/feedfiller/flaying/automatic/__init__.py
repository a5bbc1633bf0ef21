"""The flayer for pages that have no rule."""

from typing import TYPE_CHECKING

from lxml.html import HtmlElement

from collective.feedfiller.flaying.flayer import Flayer
from collective.feedfiller.flaying.page import Page

if TYPE_CHECKING:
    from collective.feedfiller.flaying.automatic.model import Model


class AutomaticFlayer(Flayer):
    """Finds the article on any page, with a small neural network and a few rules."""

    name = "automatic"
    guesses = True

    def __init__(self, model: "Model | None" = None) -> None:
        """Without a `model`, the shipped one is loaded for the first page."""
        self._model = model

    def body(self, page: Page) -> HtmlElement | None:
        """Return the article's element, or None if the page has none. Changes the page's tree."""
        # NumPy is slow to import, and many processes never flay a page.
        from collective.feedfiller.flaying.automatic.extraction import find_article

        return find_article(page, self._model)
