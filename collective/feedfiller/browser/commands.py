"""Updating, refilling and cleaning up, from the toolbar or from cron."""

import transaction
from plone import api
from zExceptions import BadRequest, Unauthorized

from collective.feedfiller.browser.command import Command
from collective.feedfiller.content import edits, rawpages
from collective.feedfiller.content.cleanup import delete_if_old, old_items
from collective.feedfiller.content.fillable import ARTICLE_FIELDS
from collective.feedfiller.content.paths import content_at
from collective.feedfiller.i18n import _
from collective.feedfiller.interfaces import IFeedsContainer
from collective.feedfiller.queueing import requests
from collective.feedfiller.queueing.desk import current_desk

DELETIONS_IN_A_COMMIT = 100


class Update(Command):
    label = _("Update feed items")

    def run(self) -> str:
        requests.update(self.context)
        return _("The feeds are being polled. New items appear in a moment.")


class Refill(Command):
    label = _("Refill")

    def run(self) -> str:
        source = self.request.form.get("source", "stored")
        if source not in ("stored", "network"):
            raise BadRequest(_("The source must be stored or network."))
        if IFeedsContainer.providedBy(self.context):
            (requests.refill_all if source == "stored" else requests.fill_all)(self.context)
            return _("The items are being refilled.")
        if source == "stored" and not rawpages.has_pages(self.context):
            raise BadRequest(_("This item has no stored page. Refill it from the web."))
        if self.request.form.get("discard_edits"):
            if not api.user.has_permission("Modify portal content", obj=self.context):
                raise Unauthorized
            edits.release(self.context, *ARTICLE_FIELDS)
        (requests.refill if source == "stored" else requests.fill)(self.context, urgent=True)
        return _("The item is being refilled.")


class MegaUpdate(Command):
    label = _("Update all feed folders")

    def run(self) -> str:
        folders = list(filter(None, map(content_at, current_desk().subscriptions.folders())))
        for folder in folders:
            requests.update(folder)
        return _("Feed folders being polled: ${count}.", mapping={"count": len(folders)})


class MegaCleanup(Command):
    label = _("Delete old feed items")

    def run(self) -> str:
        given = str(self.request.form.get("days", "")).strip()
        if not (given.isdecimal() and len(given) <= 5):
            raise BadRequest(_("Give the age of the items to delete, as in ?days=90."))
        days, count = int(given), 0
        for number, path in enumerate(old_items(self.context, days), 1):
            count += delete_if_old(path, days)
            if number % DELETIONS_IN_A_COMMIT == 0:
                transaction.commit()
        return _("${count} items removed.", mapping={"count": count})
