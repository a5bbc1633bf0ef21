"""Where a site keeps its pending work. A site has a Desk while the add-on is installed."""

from collections.abc import Iterator
from typing import Any

from OFS.interfaces import IFolder
from persistent import Persistent
from plone import api
from plone.api.exc import PloneApiError
from plone.base.interfaces import IPloneSiteRoot
from zope.annotation.interfaces import IAnnotations

from collective.feedfiller.content.origin import FORMAT
from collective.feedfiller.content.paths import path_of
from collective.feedfiller.i18n import _
from collective.feedfiller.queueing.lease import Lease
from collective.feedfiller.queueing.outbox import Outbox
from collective.feedfiller.queueing.pauses import Pauses
from collective.feedfiller.queueing.queue import Queue
from collective.feedfiller.queueing.subscriptions import NEVER, Subscription, Subscriptions
from collective.feedfiller.queueing.tallies import Tallies
from collective.feedfiller.queueing.turns import Turns

KEY = "collective.feedfiller.desk"


class NotInstalled(PloneApiError):
    """The add-on is not installed in the current site."""

    def __str__(self) -> str:
        return "Install collective.feedfiller in this site's add-ons control panel first."


class NotUpgraded(PloneApiError):
    """The site's upgrade step has not been run."""

    message = _("Upgrade Feed filler in the add-ons control panel. Until then, no item is changed.")

    def __str__(self) -> str:
        return self.message


class Desk(Persistent):
    """All that a site's worker has to do, and what it needs to know for that."""

    # Of the site's items.
    format = 1

    def __init__(self) -> None:
        self.queue = Queue()
        self.subscriptions = Subscriptions()
        self.lease = Lease()
        self.upgrade()

    @property
    def is_upgraded(self) -> bool:
        return self.format == FORMAT

    def upgrade(self) -> None:
        """Add the parts that format 1 lacks."""
        if not self.is_upgraded:
            self.format = FORMAT
            self.queue.start_counting()
            for feed in self.subscriptions:
                feed.next_poll = min(feed.next_poll, NEVER)
            self.outbox, self.pauses = Outbox(), Pauses()
            self.tallies, self.turns = Tallies(), Turns()

    def hold_worker(self, restart: bool = False) -> None:
        """Keep a busy worker from committing until this transaction ends, so that it can commit.

        With `restart`, the transaction first starts afresh, and sees all that has been committed.
        """
        if self.is_upgraded and self.lease.is_taken():
            self.turns.hold(restart)


def desk_of(site: Any) -> Desk | None:
    """Return a site's desk, or None if the add-on is not installed there."""
    return IAnnotations(site).get(KEY)


def current_desk() -> Desk:
    """Return the current site's desk. Raises NotInstalled if it has none."""
    if desk := desk_of(api.portal.get()):
        return desk
    raise NotInstalled


def subscriptions_of(folder: Any) -> tuple[Subscription, ...]:
    """Return the state of each of a folder's feeds."""
    return current_desk().subscriptions.of(path_of(folder))


def open_desk() -> None:
    """Give the current site a desk, unless it has one."""
    IAnnotations(api.portal.get()).setdefault(KEY, Desk())


def close_desk() -> None:
    """Delete the current site's desk, with all the work that waits there."""
    IAnnotations(api.portal.get()).pop(KEY, None)


def desks_in(container: Any) -> Iterator[tuple[Desk, tuple[str, ...]]]:
    """Yield the desk of each site below `container`, with the site's physical path."""
    for child in container.objectValues():
        if IPloneSiteRoot.providedBy(child):
            if desk := desk_of(child):
                yield desk, child.getPhysicalPath()
        elif IFolder.providedBy(child):
            yield from desks_in(child)
