from typing import Any

from zope.interface import implementer
from zope.interface.interfaces import ObjectEvent

from collective.feedfiller.flaying.article import Article
from collective.feedfiller.interfaces import (
    IFeedItemConsumedEvent,
    IItemFilledEvent,
    IItemNotFilledEvent,
)


@implementer(IFeedItemConsumedEvent)
class FeedItemConsumedEvent(ObjectEvent):
    pass


@implementer(IItemFilledEvent)
class ItemFilledEvent(ObjectEvent):
    def __init__(self, item: Any, article: Article | None = None) -> None:
        super().__init__(item)
        self.article = article


@implementer(IItemNotFilledEvent)
class ItemNotFilledEvent(ObjectEvent):
    pass
