"""The base of views that change something when their address is called."""

from collections.abc import Callable
from typing import Any

from plone import api
from plone.protect import CheckAuthenticator
from plone.protect.interfaces import IDisableCSRFProtection
from Products.Five import BrowserView
from Products.Five.browser.pagetemplatefile import ViewPageTemplateFile
from zExceptions import BadRequest, Forbidden
from zope.interface import Interface, alsoProvides, implementer

from collective.feedfiller.clients import is_from_a_browser
from collective.feedfiller.i18n import translated


class IForScripts(Interface):
    """A view that scripts call with a name and a password."""


@implementer(IForScripts)
class Command(BrowserView):
    """Runs for a request with Plone's form token, or for a script that gives its credentials."""

    label: str
    # One of worker.commands.
    command: Callable[..., str]
    confirmation = ViewPageTemplateFile("templates/confirm.pt")

    def __call__(self) -> Any:
        if self._is_from_a_script():
            alsoProvides(self.request, IDisableCSRFProtection)
            self.request.response.setHeader("Content-Type", "text/plain; charset=utf-8")
            return translated(self._outcome()) + "\n"
        try:
            CheckAuthenticator(self.request)
        except Forbidden:
            self.request.response.setStatus(403)
            return self.confirmation()
        message = self._outcome()
        kind = "info" if self.request.response.getStatus() == 200 else "error"
        api.portal.show_message(message, self.request, kind)
        return self.request.response.redirect(self.next_url())

    def next_url(self) -> str:
        """Return where a browser goes afterwards."""
        return f"{self.context.absolute_url()}/view"

    def _outcome(self) -> str:
        try:
            return self.command(self.context, self.request.form)
        except BadRequest as error:  # Plone's error page would hide its text.
            self.request.response.setStatus(400)
            return error.args[0]

    def _is_from_a_script(self) -> bool:
        """Another site can make a browser send its saved credentials. It cannot make curl."""
        return bool(self.request._auth) and not is_from_a_browser(self.request)
