"""Bytes to Article. Nothing here imports Plone or uses the network."""

from dataclasses import replace

from collective.feedfiller.errors import too_large
from collective.feedfiller.flaying.article import Article
from collective.feedfiller.flaying.chain import Chain
from collective.feedfiller.flaying.documents import document
from collective.feedfiller.flaying.flayer import Flayer
from collective.feedfiller.flaying.page import Page
from collective.feedfiller.flaying.registry import registry
from collective.feedfiller.flaying.walls import is_paywalled
from collective.feedfiller.limits import LIMITS

__all__ = ["Article", "Flayer", "flay"]


def flay(content: bytes, url: str, *, content_type: str = "text/html") -> Article:
    """The article in `content`: a page, PDF or plain text that was downloaded from `url`.

    Raises a Refusal for content that is none of those, or is past a limit.
    """
    if len(content) > LIMITS.page_bytes:
        raise too_large(LIMITS.page_bytes)
    page = Page(content, url, content_type)
    if article := document(page):
        return article
    chain = Chain(registry.chain(url), page)
    goes_on = chain.other_address("next_page")
    article = chain.article()
    return (
        replace(article, complete=False) if goes_on or is_paywalled(page, article.text) else article
    )
