"""The events that the worker fires. `interfaces` describes each."""

from typing import Any

from zope.interface import implementer
from zope.interface.interfaces import ObjectEvent

from collective.feedfiller.flaying.article import Article
from collective.feedfiller.interfaces import (
    IArticleChangedEvent,
    IFeedItemConsumedEvent,
    IItemFilledEvent,
    IItemNotFilledEvent,
)


@implementer(IFeedItemConsumedEvent)
class FeedItemConsumedEvent(ObjectEvent):
    """An entry has made or updated this item."""

    def __init__(self, item: Any, needs_fetching: bool = True) -> None:
        super().__init__(item)
        self.needs_fetching = needs_fetching


class _ArticleEvent(ObjectEvent):
    def __init__(self, item: Any, article: Article | None = None) -> None:
        super().__init__(item)
        self.article = article


@implementer(IItemFilledEvent)
class ItemFilledEvent(_ArticleEvent):
    """This item has been filled or refilled."""


@implementer(IArticleChangedEvent)
class ArticleChangedEvent(_ArticleEvent):
    """A refill has changed this item's article."""


@implementer(IItemNotFilledEvent)
class ItemNotFilledEvent(ObjectEvent):
    """A try at filling this item has ended without an article."""
