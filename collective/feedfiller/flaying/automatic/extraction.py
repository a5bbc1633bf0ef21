"""The automatic flayer's steps, in their order."""

import re

import numpy as np
from lxml.etree import XPath
from lxml.html import HtmlElement

from collective.feedfiller.flaying.automatic.embedded import (
    declared_text,
    embedded_article,
    state_scripts,
)
from collective.feedfiller.flaying.automatic.features import Hints, extract_features
from collective.feedfiller.flaying.automatic.model import Model, shipped_model
from collective.feedfiller.flaying.automatic.outline import Outline, strip_non_content
from collective.feedfiller.flaying.automatic.postprocessing import select
from collective.feedfiller.flaying.automatic.pruning import innermost_box, prune
from collective.feedfiller.flaying.cleanup.notation import show_formulas
from collective.feedfiller.flaying.page import Page

_DESCRIPTION = XPath(
    'string(head/meta[@property="og:description" or @name="description"]/@content)'
)
_OPEN_GRAPH_TYPE = XPath('string(head/meta[@property="og:type"]/@content)')
_FORUM_ADDRESS = re.compile(
    r"[/.](?:forums?|boards?|community|discussions?|t|(?:show|view)?t(?:hreads?|opic))[/.]"
)
# The declared text has no structure, so it only replaces a far shorter visible one.
_DECLARED_LEAD = 3
_SHORTEST_DECLARED = 300
# Only a page with less visible text than this has its scripts read.
_SHORT_TEXT = 600
# The network has seen no page that is as long as a book, and would need much memory for one.
_MOST_BLOCKS, _MOST_CHARACTERS = 20_000, 500_000


def find_article(page: Page, model: Model | None = None) -> HtmlElement | None:
    scripts = state_scripts(page)
    outline, hints = segment(page)
    found, length = None, 0.0
    if outline.count > _MOST_BLOCKS or sum(map(len, outline.pieces)) > _MOST_CHARACTERS:
        return _main_box(outline)
    if outline.count:
        features = extract_features(outline, hints)
        selection = select(outline, features, (model or shipped_model()).probabilities(features))
        if length := selection.length():
            found = prune(outline, selection.chosen)
    enough = max(_DECLARED_LEAD * length, _SHORTEST_DECLARED)
    is_short = length < _SHORT_TEXT
    if is_short or len(hints.text) > enough:
        embedded = embedded_article(page, scripts if is_short else [])
        if embedded is not None and len(embedded.text_content()) > enough:
            return embedded
    return _picture_story(page) if found is None else found


def segment(page: Page) -> tuple[Outline, Hints]:
    """The page's blocks, and what is known of its article. Changes the tree."""
    types = (str(thing.get("@type", "")) for thing in page.metadata.linked_data[:20])
    forum = "forum" if _FORUM_ADDRESS.search(page.url) else ""
    hints = Hints(
        title=page.metadata.title,
        summary=_DESCRIPTION(page.tree) or page.teaser.summary,
        text=declared_text(page),
        kind=" ".join([forum, _OPEN_GRAPH_TYPE(page.tree), *types]),
    )
    body = page.tree.find("body")
    show_formulas(body)
    strip_non_content(body)
    return Outline(body), hints


def _main_box(outline: Outline) -> HtmlElement:
    """The innermost box with nearly all of the text."""
    lengths = np.cumsum([0, *map(len, outline.pieces)])
    firsts, stops = (
        lengths[outline.positions.searchsorted(tags)] for tags in (outline.opens, outline.closes)
    )
    return outline.elements[innermost_box(outline, stops - firsts > 0.99 * lengths[-1])]


def _picture_story(page: Page) -> HtmlElement | None:
    """Photographs or a cartoon under the headline, with no text for the network to judge."""
    headline = page.metadata.headline.element
    story = None if headline is None else next(headline.iterancestors("article"), None)
    return story if story is not None and story.find(".//img") is not None else None
