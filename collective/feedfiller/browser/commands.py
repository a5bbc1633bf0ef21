"""The addresses that the toolbar's buttons and cron jobs call."""

from typing import Any

from plone import api

from collective.feedfiller.browser.command import Command
from collective.feedfiller.i18n import _
from collective.feedfiller.worker import commands


class Update(Command):
    label = _("Update feed items")
    command = staticmethod(commands.update)


class MegaUpdate(Command):
    label = _("Update all feed folders")
    command = staticmethod(commands.update_all)


class MegaCleanup(Command):
    label = _("Delete old feed items")
    command = staticmethod(commands.clean_up)


class Refill(Command):
    label = _("Refill")
    command = staticmethod(commands.refill)

    def __call__(self) -> Any:
        commands.check_may_refill(self.context, self.request.form)  # Before asking to confirm.
        return super().__call__()


class Cancel(Command):
    label = _("Cancel the work in this folder")
    command = staticmethod(commands.cancel)

    def next_url(self) -> str:
        return _panel_url() if self.request.form.get("back") == "panel" else super().next_url()


class Retry(Command):
    label = _("Retry failed items")
    command = staticmethod(commands.retry)

    def next_url(self) -> str:
        return _panel_url()


def _panel_url() -> str:
    return f"{api.portal.get().absolute_url()}/@@feedfiller-controlpanel"
