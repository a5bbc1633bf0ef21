"""The automatic flayer's steps, in their order."""

import re
from html import escape, unescape

from lxml.html import HtmlElement

from collective.feedfiller.flaying.automatic.evidence import Hints, gather
from collective.feedfiller.flaying.automatic.model import Model, shipped_model
from collective.feedfiller.flaying.automatic.outline import Outline, empty_the_frame
from collective.feedfiller.flaying.automatic.pruning import prune
from collective.feedfiller.flaying.automatic.selection import choose
from collective.feedfiller.flaying.page import Page, parse

_DESCRIPTION = 'string(head/meta[@property="og:description" or @name="description"]/@content)'
_HAS_TAGS = re.compile(r"</(?:p|div|h\d|a)>|<br\b|<p>")
# The declared text has no structure, so it only replaces a far shorter visible one.
_DECLARED_LEAD = 3
_SHORTEST_DECLARED = 300


def find_article(page: Page, model: Model | None = None) -> HtmlElement | None:
    declared = _declared_text(page)
    outline, hints = survey(page)
    found, length = None, 0
    if outline.count:
        evidence = gather(outline, hints)
        chosen = choose((model or shipped_model()).beliefs(evidence), evidence)
        length = evidence.lengths[chosen & ~evidence.apart].sum()
        found = prune(outline, chosen) if length else None
    if len(declared) > max(_DECLARED_LEAD * length, _SHORTEST_DECLARED):
        body = _as_element(declared)
        if len(body.text_content()) > _DECLARED_LEAD * length:
            return body
    return found


def survey(page: Page) -> tuple[Outline, Hints]:
    """The page's blocks, and what is known of its article. Changes the tree."""
    hints = Hints(page.metadata.title, page.tree.xpath(_DESCRIPTION) or page.teaser.summary)
    body = page.tree.find("body")
    empty_the_frame(body)
    return Outline(body), hints


def _declared_text(page: Page) -> str:
    """The article as JSON-LD gives it. Some pages have it nowhere else."""
    texts = (thing.get("articleBody") for thing in page.metadata.linked_data)
    return next((text for text in texts if isinstance(text, str) and text), "")


def _as_element(declared: str) -> HtmlElement:
    if not _HAS_TAGS.search(declared):
        declared = "".join(f"<p>{escape(line)}</p>" for line in unescape(declared).splitlines())
    return parse(f"<body>{declared}").find("body")
