"""The base of a page whose forms run the worker's commands."""

from collections.abc import Callable
from typing import Any

from plone import api
from zExceptions import BadRequest

from collective.feedfiller.browser.actions import ActionView
from collective.feedfiller.content.dates import localized


class CommandPage(ActionView):
    """Shows its template, or runs the form's action and leads back to `address`."""

    localized = staticmethod(localized)

    def __call__(self) -> Any:
        self.url = self.context.absolute_url()
        return self.act() if self.field("action") else self.index()

    @property
    def address(self) -> str:
        """The address of this page."""
        return f"{self.url}/@@{self.__name__}"

    def run(self, command: Callable[..., str], then: str = "", is_quiet: bool = False) -> Any:
        """Run a command with the form's values, and go to `then` if it has worked."""
        try:
            message = command(self.context, self.request.form)
        except BadRequest as error:
            api.portal.show_message(error.args[0], self.request, "error")
            then = ""
        else:
            if not is_quiet:
                api.portal.show_message(message, self.request)
        return self.request.response.redirect(then or self.address)
