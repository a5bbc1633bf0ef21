"""Bytes to Article. Nothing here imports Plone or uses the network."""

from dataclasses import replace
from typing import Any

from collective.feedfiller.errors import too_large
from collective.feedfiller.flaying.article import Article
from collective.feedfiller.flaying.chain import Chain, log_tracebacks
from collective.feedfiller.flaying.documents import document, opened
from collective.feedfiller.flaying.flayer import Flayer
from collective.feedfiller.flaying.page import Page
from collective.feedfiller.flaying.registry import registry
from collective.feedfiller.flaying.walls import is_paywalled
from collective.feedfiller.limits import LIMITS

__all__ = ["Article", "Flayer", "flay"]


def flay(
    content: bytes | str, url: str, *, content_type: str = "text/html", flayer: Any = None
) -> Article:
    """Return the article in `content`: a page, PDF or plain text that was downloaded from `url`.

    Give the bytes as they came, or the text if it is decoded already.
    `flayer`, a flayer or its class, is tried before the registered ones.
    Raises a Refusal for content that is none of those, or is past a limit.
    """
    if isinstance(content, str):
        content = content.encode("utf-8-sig", "replace")  # The mark overrules a declared charset.
    if len(content) > LIMITS.page_bytes:
        raise too_large(LIMITS.page_bytes)
    page = opened(Page(content, url, content_type))
    if article := document(page):
        return article
    chain = Chain(
        (registry if flayer is None else registry.preferring(flayer)).chain(page.url), page
    )
    goes_on = chain.other_address("next_page")
    article = chain.article()
    log_tracebacks(article, url)
    is_partial = goes_on or is_paywalled(page, article)
    return replace(article, complete=False) if is_partial else article
