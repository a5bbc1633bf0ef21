"""What HTML's tags mean for a reader, and changes to a tree that take linear time."""

import re

from lxml.html import HtmlElement

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
# Boxes that only group other things.
WRAPPERS = (
    *("address", "article", "aside", "body", "center", "dialog", "div", "fieldset", "footer"),
    *("form", "header", "hgroup", "html", "legend", "main", "nav", "section"),
)
TABLE_PARTS = ("table", "caption", "thead", "tbody", "tfoot", "tr", "td", "th")
BLOCKS = frozenset(
    [
        *HEADINGS,
        *WRAPPERS,
        *TABLE_PARTS,
        *("blockquote", "dd", "details", "dl", "dt", "figcaption", "figure", "hr", "li", "menu"),
        *("ol", "p", "pre", "summary", "ul"),
    ]
)
_TINY = re.compile(r"(?<![\w-])(?:width|height)\s*:\s*[01](?:px)?\s*(?:[;!]|$)|display\s*:\s*none")
# The parser lets these into a tree, but lxml refuses to set text that has them.
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def settable(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def has_text(text: str | None) -> bool:
    return bool(text and not text.isspace())


def is_blank(element: HtmlElement) -> bool:
    return not has_text(element.text) and not any(map(has_text, element.itertext()))


def erase(element: HtmlElement) -> None:
    """Leave only an empty span, which clean-up unwraps.

    Removing it would mean joining its tail to the text before, at quadratic cost in a long row.
    """
    element.clear(keep_tail=True)
    element.tag = "span"


def is_pixel(element: HtmlElement) -> bool:
    """Whether an image or a frame is too small to be meant for the eye."""
    sizes = {element.get("width"), element.get("height")}
    return bool(sizes & {"0", "1", "2", "0px", "1px"} or _TINY.search(element.get("style", "")))
