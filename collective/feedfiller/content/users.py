"""Acting with another user's rights. Unlike plone.api, it takes one that no user folder has."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from AccessControl.SecurityManagement import (
    getSecurityManager,
    newSecurityManager,
    setSecurityManager,
)
from AccessControl.users import nobody


@contextmanager
def as_user(user: Any) -> Iterator[None]:
    """Act with the rights of this user, or of a visitor if it is None."""
    before = getSecurityManager()
    newSecurityManager(None, nobody if user is None else user)
    try:
        yield
    finally:
        setSecurityManager(before)
