"""The base of pages that post to one of the sets of actions in `actions`."""

from typing import Any

import transaction
from plone import api
from plone.protect import CheckAuthenticator, PostOnly
from Products.Five import BrowserView
from zExceptions import BadRequest

from collective.feedfiller.actions.base import Actions, Answer
from collective.feedfiller.browser.localized import Localized
from collective.feedfiller.browser.responses import hide_portlets
from collective.feedfiller.i18n import translated


class SharedActionsView(Localized, BrowserView):
    """Shows its page, or does the `action` that is posted with Plone's form token."""

    actions: type[Actions]

    def __call__(self) -> Any:
        self.url = f"{self.context.absolute_url()}/@@{self.__name__}"
        return self.act() if "action" in self.request.form else self.page()

    def page(self) -> str:
        hide_portlets(self.request)
        return self.index()

    def field(self, name: str) -> str:
        """Return a field of the request, or "" if it is not there once as text."""
        return value if isinstance(value := self.request.form.get(name), str) else ""

    def act(self) -> Any:
        PostOnly(self.request)
        CheckAuthenticator(self.request)
        try:
            answer = self.actions(self.context, self.request.form).run()
        except BadRequest as error:
            transaction.abort()
            answer = {"message": error.args[0], "failed": True}
        return self.respond(answer)

    def respond(self, answer: Answer) -> Any:
        """Go back to the page, which shows the answer's message."""
        kind = "error" if answer.get("failed") else "info"
        api.portal.show_message(translated(answer["message"]), self.request, kind)
        return self.request.response.redirect(self.url)
