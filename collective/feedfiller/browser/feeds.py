"""How a folder's feeds are doing."""

import time
from typing import Any

from plone import api
from Products.Five import BrowserView

from collective.feedfiller.connecting.connectors import CONNECTORS
from collective.feedfiller.content.dates import localized
from collective.feedfiller.i18n import _
from collective.feedfiller.queueing.desk import subscriptions_of
from collective.feedfiller.queueing.pauses import Pause, Traffic
from collective.feedfiller.queueing.subscriptions import Subscription, moment
from collective.feedfiller.sources.feeds import WEB_PAGE
from collective.feedfiller.urls import masked
from collective.feedfiller.worker.progress import pause_of_feed, progress_of


def polls_due(folder: Any) -> int:
    due = (feed for feed in subscriptions_of(folder) if feed.next_poll <= time.time())
    return sum(not pause_of_feed(feed) for feed in due)


def pause_notice(pause: Pause) -> str:
    """Return a message that says which host has asked for a pause, why, and until when."""
    facts = {"host": pause.host, "end": localized(pause.end, with_time=True), "why": pause.reason}
    if pause.traffic == Traffic.ATTACHMENTS:
        return _("Images and files from ${host} are paused until ${end}. ${why}", mapping=facts)
    return _("${host} is paused until ${end}. ${why}", mapping=facts)


class Feeds(BrowserView):
    localized = staticmethod(localized)
    moment = staticmethod(moment)
    masked = staticmethod(masked)

    def pause(self, feed: Subscription) -> str:
        return pause_notice(pause) if (pause := pause_of_feed(feed)) else ""

    def builder_url(self, feed: Subscription) -> str:
        """Return where to make a connector for a page that has no feed, if the user may."""
        may_build = api.portal.get().restrictedTraverse("@@feedfiller-connector-builder", None)
        if feed.problem != WEB_PAGE or may_build is None:
            return ""
        return CONNECTORS.url("connector-builder", folder=self.context.UID(), feed=feed.source)

    def other_pauses(self) -> list[str]:
        """Return the notices for hosts that have the folder's articles, but none of its feeds."""
        shown = set(map(pause_of_feed, subscriptions_of(self.context)))
        return [pause_notice(one) for one in progress_of(self.context).pauses if one not in shown]

    def polls_due(self) -> int:
        return polls_due(self.context)

    def subscriptions(self) -> list[Subscription]:
        """Those in trouble first."""
        return sorted(subscriptions_of(self.context), key=lambda feed: not feed.problem)
