"""How a folder's feeds are doing."""

import time
from typing import Any

from Products.Five import BrowserView

from collective.feedfiller.content.dates import localized
from collective.feedfiller.queueing.desk import subscriptions_of
from collective.feedfiller.queueing.subscriptions import Subscription, moment
from collective.feedfiller.urls import masked


def polls_due(folder: Any) -> int:
    return sum(feed.next_poll <= time.time() for feed in subscriptions_of(folder))


class Feeds(BrowserView):
    localized = staticmethod(localized)
    moment = staticmethod(moment)
    masked = staticmethod(masked)

    def polls_due(self) -> int:
        return polls_due(self.context)

    def subscriptions(self) -> list[Subscription]:
        """Those in trouble first."""
        return sorted(subscriptions_of(self.context), key=lambda feed: not feed.problem)
