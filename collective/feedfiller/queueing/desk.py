"""Where a site keeps its pending work. A site has a desk while the add-on is installed."""

from collections.abc import Iterator
from typing import Any

from OFS.interfaces import IFolder
from persistent import Persistent
from plone import api
from plone.api.exc import PloneApiError
from plone.base.interfaces import IPloneSiteRoot
from zope.annotation.interfaces import IAnnotations

from collective.feedfiller.queueing.lease import Lease
from collective.feedfiller.queueing.queue import Queue
from collective.feedfiller.queueing.subscriptions import Subscriptions

KEY = "collective.feedfiller.desk"


class NotInstalled(PloneApiError):
    def __str__(self) -> str:
        return "Install collective.feedfiller in this site's add-ons control panel first."


class Desk(Persistent):
    def __init__(self) -> None:
        self.queue = Queue()
        self.subscriptions = Subscriptions()
        self.lease = Lease()


def desk_of(site: Any) -> Desk | None:
    return IAnnotations(site).get(KEY)


def current_desk() -> Desk:
    if desk := desk_of(api.portal.get()):
        return desk
    raise NotInstalled


def open_desk() -> None:
    IAnnotations(api.portal.get()).setdefault(KEY, Desk())


def close_desk() -> None:
    IAnnotations(api.portal.get()).pop(KEY, None)


def desks_in(container: Any) -> Iterator[tuple[Desk, tuple[str, ...]]]:
    """Each with the path of its site."""
    for child in container.objectValues():
        if IPloneSiteRoot.providedBy(child):
            if desk := desk_of(child):
                yield desk, child.getPhysicalPath()
        elif IFolder.providedBy(child):
            yield from desks_in(child)
