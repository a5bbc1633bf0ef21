"""The buttons that cancel and retry work."""

from plone import api

from collective.feedfiller.browser.command import Command
from collective.feedfiller.i18n import _
from collective.feedfiller.search import failures
from collective.feedfiller.worker import progress

PANEL = "@@feedfiller-controlpanel"


class Cancel(Command):
    label = _("Cancel the work in this folder")

    def run(self) -> str:
        progress.cancel(self.context)
        return _("The work is cancelled. Items that were waiting can be refilled at any time.")

    def next_url(self) -> str:
        return _panel_url() if self.request.form.get("back") == "panel" else super().next_url()


class Retry(Command):
    label = _("Retry failed items")

    def run(self) -> str:
        group = self.request.form.get("group")
        count = failures.retry(None if group is None else str(group))
        return _("Items being tried again: ${count}.", mapping={"count": count})

    def next_url(self) -> str:
        return _panel_url()


def _panel_url() -> str:
    return f"{api.portal.get().absolute_url()}/{PANEL}"
