"""From what a flayer found to a body that reads well outside its page."""

import lxml.html
from lxml.html import HtmlElement

from collective.feedfiller.flaying.page import Page
from collective.feedfiller.flaying.sanitizer import sanitize


def clean_body(body: HtmlElement, page: Page, title: str) -> str:
    """Safe HTML, or "" if a reader would see nothing. Changes `body`."""
    if not body.text_content().strip():
        return ""
    return sanitize(lxml.html.tostring(body, encoding="unicode", with_tail=False), page.base_url)
