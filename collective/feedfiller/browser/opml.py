"""Moving a folder's list of feeds in and out."""

from typing import Any

from plone import api
from plone.protect import CheckAuthenticator
from Products.Five import BrowserView
from zope.interface import implementer
from zope.lifecycleevent import modified

from collective.feedfiller.browser.command import IForScripts
from collective.feedfiller.errors import Refusal
from collective.feedfiller.i18n import _
from collective.feedfiller.limits import LIMITS
from collective.feedfiller.queueing.desk import subscriptions_of
from collective.feedfiller.sources.lines import read_lines
from collective.feedfiller.sources.opml import read_opml, write_opml
from collective.feedfiller.urls import masked


@implementer(IForScripts)
class ExportOpml(BrowserView):
    def __call__(self) -> bytes:
        response = self.request.response
        response.setHeader("Content-Type", "text/x-opml; charset=utf-8")
        response.setHeader("Content-Disposition", 'attachment; filename="feeds.opml"')
        response.setHeader("Cache-Control", "private, no-store")
        feeds = [
            (feed.title or masked(feed.address), feed.moved_to or feed.address)
            for feed in subscriptions_of(self.context)
        ]
        return write_opml(self.context.Title(), feeds)


class ImportOpml(BrowserView):
    def __call__(self) -> Any:
        CheckAuthenticator(self.request)
        upload = self.request.form.get("opml")
        if not (upload and hasattr(upload, "read")):
            return self._back(_("Choose an OPML file first."), "error")
        try:
            lines = read_opml(upload.read(LIMITS.feed_bytes + 1))
        except Refusal as refusal:
            return self._back(str(refusal), "error")
        folder = self.context
        known = {line.address for line in read_lines(folder.feeds or ())}
        known |= {feed.moved_to for feed in subscriptions_of(folder)}
        new = [str(line) for line in lines if line.address not in known]
        folder.feeds = [*(folder.feeds or ()), *new]
        modified(folder)
        counts = {"new": len(new), "known": len(lines) - len(new)}
        return self._back(_("Feeds added: ${new}. Already listed: ${known}.", mapping=counts))

    def _back(self, message: str, kind: str = "info") -> Any:
        api.portal.show_message(message, self.request, kind)
        return self.request.response.redirect(f"{self.context.absolute_url()}/@@feed-status")
