"""The base of a page whose forms run the commands in `actions`."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable
from typing import Any

from plone import api
from zExceptions import BadRequest

from collective.feedfiller.browser.actions import ActionView
from collective.feedfiller.exporting.spreadsheet import row
from collective.feedfiller.i18n import translated


class CommandPage(ActionView):
    """Shows its template, or runs the form's action and leads back to `address`."""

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
            api.portal.show_message(translated(error.args[0]), self.request, "error")
            then = ""
        else:
            if not is_quiet:
                api.portal.show_message(message, self.request)
        return self.request.response.redirect(then or self.address)

    def download(self, filename: str, rows: Iterable[Iterable[object]]) -> bytes:
        """Answer with a CSV file, which a spreadsheet reads as UTF-8 and runs nothing of."""
        response = self.request.response
        response.setHeader("Content-Type", "text/csv; charset=utf-8")
        response.setHeader("Content-Disposition", f'attachment; filename="{filename}"')
        response.setHeader("Cache-Control", "private, no-store")
        return b"".join([BOM_UTF8, *(row(map(str, cells)) for cells in rows)])
