"""How a folder's feeds are doing."""

import time
from datetime import UTC, datetime
from typing import Any

from Products.Five import BrowserView

from collective.feedfiller.content.paths import path_of
from collective.feedfiller.queueing.desk import current_desk
from collective.feedfiller.queueing.subscriptions import NEVER, Subscription
from collective.feedfiller.urls import masked


def subscriptions_of(folder: Any) -> tuple[Subscription, ...]:
    return current_desk().subscriptions.of(path_of(folder))


def polls_due(folder: Any) -> int:
    return sum(feed.next_poll <= time.time() for feed in subscriptions_of(folder))


def moment(timestamp: float) -> datetime | None:
    return None if timestamp in (0, NEVER) else datetime.fromtimestamp(timestamp, UTC)


class Feeds(BrowserView):
    moment = staticmethod(moment)
    masked = staticmethod(masked)

    def polls_due(self) -> int:
        return polls_due(self.context)

    def subscriptions(self) -> list[Subscription]:
        """Those in trouble first."""
        return sorted(subscriptions_of(self.context), key=lambda feed: not feed.problem)
