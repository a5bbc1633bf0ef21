"""Runs the content rules whose trigger is "Item filled" or "Article changed"."""

import logging
from contextlib import AbstractContextManager, nullcontext
from typing import Any
from urllib.parse import urlsplit

import transaction
from plone import api
from plone.app.contentrules import handlers
from plone.contentrules.engine.interfaces import IRuleStorage
from transaction.interfaces import TransientError
from zope.component import queryUtility
from zope.globalrequest import getRequest

from collective.feedfiller.interfaces import IFeedfillerLayer
from collective.feedfiller.settings import PREFIX, setting
from collective.feedfiller.worker.addresses import Root

logger = logging.getLogger(__name__)


def execute(event: Any) -> None:
    """Run the rules for one of our events. A rule that fails is undone, and costs no article."""
    rules = queryUtility(IRuleStorage) or {}
    if not any(rule.event.providedBy(event) for rule in rules.values()):
        return
    before = transaction.savepoint(optimistic=True)
    try:
        with _real_addresses():
            handlers.execute_rules(event)
    except TransientError:
        raise
    except Exception:
        logger.exception("A content rule failed on %s", event.object.getId())
        before.rollback()
        handlers.close(event)  # Or Plone would run no further rule in this batch.


def rule_added(rule: Any, event: Any) -> None:
    """Learn the site's address from the manager who makes the rule."""
    is_installed = IFeedfillerLayer.providedBy(getRequest())
    if is_installed and not setting("site_url") and _is_from_the_web():
        api.portal.set_registry_record(f"{PREFIX}.site_url", api.portal.get().absolute_url())


def _real_addresses() -> AbstractContextManager:
    if _is_from_the_web() or not (url := setting("site_url")):
        return nullcontext()
    return Root(url.rstrip("/"), api.portal.get().getPhysicalPath()).used_by(getRequest())


def _is_from_the_web() -> bool:
    return urlsplit(api.portal.get().absolute_url()).hostname not in ("nohost", None)
