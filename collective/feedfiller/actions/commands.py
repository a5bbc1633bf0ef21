"""What people ask of the worker, from a button, a script or a REST service.

Each command takes its content and the request's parameters, and returns a message that says what
was done. It raises BadRequest, with a message, for a parameter that it cannot use.
"""

from collections.abc import Mapping
from typing import Any

import transaction
from plone import api
from zExceptions import BadRequest, Unauthorized

from collective.feedfiller.actions.base import require_upgrade
from collective.feedfiller.content import ownership, rawpages
from collective.feedfiller.content.fillable import can_edit
from collective.feedfiller.content.paths import content_at
from collective.feedfiller.i18n import _
from collective.feedfiller.importing.state import Import
from collective.feedfiller.interfaces import IFeedItem, IFeedsContainer
from collective.feedfiller.queueing import requests
from collective.feedfiller.queueing.desk import current_desk
from collective.feedfiller.search import failures
from collective.feedfiller.tagging import tags
from collective.feedfiller.worker import progress
from collective.feedfiller.worker.retention import delete_if_old, old_items

DELETIONS_IN_A_COMMIT = 100
Parameters = Mapping[str, Any]


def update(folder: Any, parameters: Parameters) -> str:
    """Poll the folder's feeds."""
    requests.update(folder)
    return _("The feeds are being polled. New items appear in a moment.")


def update_all(site: Any, parameters: Parameters) -> str:
    """Poll the feeds of every folder."""
    folders = list(filter(None, map(content_at, current_desk().subscriptions.folders())))
    for folder in folders:
        requests.update(folder)
    return _("Feed folders being polled: ${count}.", mapping={"count": len(folders)})


def refill(content: Any, parameters: Parameters) -> str:
    """Refill an item or a folder's items, from the `source` "stored" or "network".

    With `discard_edits`, an item first loses what editors have changed.
    """
    check_may_refill(content, parameters)
    source = parameters.get("source", "stored")
    if source not in ("stored", "network"):
        raise BadRequest(_("The source must be stored or network."))
    if IFeedsContainer.providedBy(content):
        (requests.refill_all if source == "stored" else requests.fill_all)(content)
        return _("The items are being refilled.")
    has_nothing_to_read = source == "stored" and not rawpages.has_pages(content)
    if parameters.get("discard_edits"):
        _discard_edits(content)
        if has_nothing_to_read:
            return _("The changes are discarded.")
    if has_nothing_to_read:
        raise BadRequest(_("This item has no stored page. Refill it from the web."))
    (requests.refill if source == "stored" else requests.fill)(content, urgent=True)
    return _("The item is being refilled.")


def check_may_refill(content: Any, parameters: Parameters) -> None:
    """Raise Unauthorized unless the user may. Whoever may edit an item may discard the edits."""
    discards = bool(parameters.get("discard_edits"))
    only_discards = discards and parameters.get("source", "stored") == "stored"
    may_refill = api.user.has_permission("feedfeeder: Update feed", obj=content)
    if (discards and not can_edit(content)) or not (may_refill or only_discards):
        raise Unauthorized


def cancel(folder: Any, parameters: Parameters) -> str:
    """Call off the work that waits in a folder."""
    latest = Import(folder)
    is_importing = latest.is_running
    progress.cancel(folder)
    if is_importing:
        latest.cancel()
    return _("The work is cancelled. Items that were waiting can be refilled at any time.")


def retry(site: Any, parameters: Parameters) -> str:
    """Fetch the failed items of one `group` again, or all of them."""
    group = parameters.get("group")
    count = failures.retry(None if group is None else str(group))
    return _("Items being tried again: ${count}.", mapping={"count": count})


def clean_up(site: Any, parameters: Parameters) -> str:
    """Delete the items that are older than so many `days`. It commits as it goes."""
    given = str(parameters.get("days", "")).strip()
    if not (given.isdecimal() and len(given) <= 5):
        raise BadRequest(_("Give the age of the items to delete, as in ?days=90."))
    require_upgrade()
    days, count = int(given), 0
    for number, path in enumerate(list(old_items(site, days)), 1):
        count += delete_if_old(path, days)
        if number % DELETIONS_IN_A_COMMIT == 0:
            transaction.commit()
    return _("${count} items removed.", mapping={"count": count})


def _discard_edits(item: Any) -> None:
    require_upgrade()
    ownership.discard_edits(item)
    if IFeedItem.providedBy(item):
        tags.discard_edits(item)
    item.reindexObject()
