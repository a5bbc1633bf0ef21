"""The addresses that the toolbar's buttons and cron jobs call."""

from typing import Any

from plone import api

from collective.feedfiller.browser.command import Command
from collective.feedfiller.i18n import _
from collective.feedfiller.worker import commands


class Update(Command):
    """update_feed_items on a folder."""

    label = _("Update feed items")
    command = staticmethod(commands.update)


class MegaUpdate(Command):
    """feed-mega-update on the site."""

    label = _("Update all feed folders")
    command = staticmethod(commands.update_all)


class MegaCleanup(Command):
    """feed-mega-cleanup on the site."""

    label = _("Delete old feed items")
    command = staticmethod(commands.clean_up)


class Refill(Command):
    """refill_feed_items on a folder or an item."""

    label = _("Refill")
    command = staticmethod(commands.refill)

    def __call__(self) -> Any:
        commands.check_may_refill(self.context, self.request.form)  # Before asking to confirm.
        return super().__call__()


class Cancel(Command):
    """@@feedfiller-cancel on a folder."""

    label = _("Cancel the work in this folder")
    command = staticmethod(commands.cancel)

    def next_url(self) -> str:
        return _panel_url() if self.request.form.get("back") == "panel" else super().next_url()


class Retry(Command):
    """@@feedfiller-retry on the site."""

    label = _("Retry failed items")
    command = staticmethod(commands.retry)

    def next_url(self) -> str:
        return _panel_url()


def _panel_url() -> str:
    return f"{api.portal.get().absolute_url()}/@@feedfiller-controlpanel"
