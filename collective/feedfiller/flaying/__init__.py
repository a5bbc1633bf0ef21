"""Bytes to Article. Nothing here imports Plone or uses the network."""

from collective.feedfiller.flaying.article import Article
from collective.feedfiller.flaying.chain import Chain
from collective.feedfiller.flaying.page import Page
from collective.feedfiller.flaying.registry import registry


def flay(content: bytes, url: str, *, content_type: str = "text/html") -> Article:
    """The article in `content`, a page that was downloaded from `url`."""
    return Chain(registry.chain(url), Page(content, url, content_type)).article()
