"""The bases of pages that post several kinds of action to themselves."""

from typing import Any

from plone.protect import CheckAuthenticator, PostOnly
from Products.Five import BrowserView
from zExceptions import BadRequest

from collective.feedfiller.browser.localized import Localized
from collective.feedfiller.browser.responses import as_json, hide_portlets
from collective.feedfiller.errors import Refusal


class ActionView(Localized, BrowserView):
    """A form's `action` names the method `do_ACTION`, which runs only with Plone's form token."""

    def field(self, name: str) -> str:
        """Return one value of the form, or "". Raises BadRequest if it is not one text."""
        value = self.request.form.get(name, "")
        if not isinstance(value, str):
            raise BadRequest(f"{name} must be given once, as text.")
        return value

    def act(self) -> Any:
        """Run the form's action. Raises Forbidden without a POST and a token."""
        PostOnly(self.request)
        CheckAuthenticator(self.request)
        if (method := getattr(self, f"do_{self.field('action')}", None)) is None:
            raise BadRequest("There is no such action.")
        return method()


class ScriptedView(ActionView):
    """A wide page, whose script posts actions to it and gets JSON."""

    def __call__(self) -> str:
        if not self.field("action"):
            hide_portlets(self.request)
            return self.index()
        try:
            answer = self.act()
        except Refusal as refusal:
            answer = {"mistake": str(refusal)}
        return as_json(self.request, answer)
