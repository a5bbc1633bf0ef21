"""What Plone's code expects around it, for a thread that serves no request."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from AccessControl.SecurityManagement import (
    getSecurityManager,
    newSecurityManager,
    setSecurityManager,
)
from AccessControl.users import UnrestrictedUser
from Testing.makerequest import makerequest
from zope.event import notify
from zope.globalrequest import clearRequest, setRequest
from zope.traversing.interfaces import BeforeTraverseEvent


class SystemUser(UnrestrictedUser):
    """Has no id, so nobody can come to own the items by taking its name."""

    def getId(self) -> None:
        return None


def is_the_worker() -> bool:
    """Tell whether the add-on is acting, or a content rule on its behalf, and not a person."""
    return isinstance(getSecurityManager().getUser(), SystemUser)


@contextmanager
def as_system_user() -> Iterator[None]:
    before = getSecurityManager()
    newSecurityManager(None, SystemUser("System Processes", "", ["Manager"], []))
    try:
        yield
    finally:
        setSecurityManager(before)


@contextmanager
def inside(root: Any, site_path: tuple[str, ...]) -> Iterator[Any]:
    """A new request each time, since Plone caches on it, and resets content rules at its end."""
    app = makerequest(root)
    request = app.REQUEST
    request["PARENTS"] = [app]
    setRequest(request)
    try:
        site = app.unrestrictedTraverse(site_path)
        notify(BeforeTraverseEvent(site, request))  # Sets the site and its browser layers.
        with as_system_user():
            yield site
    finally:
        request.close()
        clearRequest()
