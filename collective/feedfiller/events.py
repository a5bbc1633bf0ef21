from zope.interface import implementer
from zope.interface.interfaces import ObjectEvent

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
    pass


@implementer(IItemNotFilledEvent)
class ItemNotFilledEvent(ObjectEvent):
    pass
