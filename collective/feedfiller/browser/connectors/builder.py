"""@@feedfiller-connector-builder: the page, and the JSON actions that its script posts to it."""

from typing import Any
from urllib.parse import urlsplit

from zExceptions import BadRequest, NotFound

from collective.feedfiller.browser.actions import ScriptedView
from collective.feedfiller.connecting import picking, previews, sampling
from collective.feedfiller.connecting.connectors import CLASSES, CONNECTORS, definition_of
from collective.feedfiller.definitions import name_from
from collective.feedfiller.definitions.editing import with_values
from collective.feedfiller.definitionstore.store import DefinitionStore
from collective.feedfiller.errors import Refusal
from collective.feedfiller.flaying.page import Page
from collective.feedfiller.i18n import _
from collective.feedfiller.sources.connectors.vocabulary import checked_address
from collective.feedfiller.sources.lines import NamedConnector
from collective.feedfiller.subprocesses.pool import run_in_subprocess

TOOLS = {
    "title": _("Title"),
    "summary": _("Summary"),
    "date": _("Date"),
    "author": _("Author"),
    "next": _("Next page"),
    "entry": _("Whole entry"),
}


class Builder(ScriptedView):
    tools = list(TOOLS.items())

    def __call__(self) -> str:
        if definition_of(name := self.field("name")) in CLASSES:  # A class has no text to edit.
            return self.request.response.redirect(CONNECTORS.url(name=name))
        return super().__call__()

    def text(self) -> str:
        if not self.field("name"):
            return ""
        if (definition := definition_of(self.field("name"))) is None:
            raise NotFound(self.field("name"))
        return definition.text

    def do_read(self) -> dict[str, Any]:
        return self._state(self.field("text"))

    def do_point(self) -> dict[str, Any]:
        """Give the description another address."""
        text = self.field("text")
        try:
            url = checked_address(self.field("url"))
        except ValueError as error:
            raise Refusal(str(error)) from None
        name = {} if text.strip() else {"name": [self._free_name(url)]}
        return self._state(run_in_subprocess(with_values, text, name | {"url": [url]}))

    def do_pick(self) -> dict[str, Any]:
        if not self.field("number").isdecimal():
            raise BadRequest("A pick needs an element's number.")
        click = picking.Click(self.field("tool"), int(self.field("number")), self.field("choice"))
        picked = run_in_subprocess(picking.pick, self.field("text"), self._page(), click)
        return self._state(picked["text"]) | picked

    def do_fetch(self) -> dict[str, Any]:
        return {"id": previews.start(address=self.field("address"))}

    def do_run(self) -> dict[str, Any]:
        return {"id": previews.start(text=self.field("text"))}

    def do_ask(self) -> dict[str, Any]:
        if (preview := previews.find(self.field("id"))) is None:
            raise Refusal("This preview has expired. Load the page again.")
        page = previews.page_of(self.field("id"))
        return {"result": preview["result"]} | (
            run_in_subprocess(sampling.drawing, page) if page else {}
        )

    def do_save(self) -> dict[str, Any]:
        name = self.field("name")
        definition = run_in_subprocess(CONNECTORS.read, self.field("text"), name)
        DefinitionStore(CONNECTORS).save(definition, replaces=name)
        return {"name": definition.name, "line": str(NamedConnector(definition.name))}

    def _state(self, text: str) -> dict[str, Any]:
        id = self.field("page")
        address = (previews.find(id) or {}).get("address", "")
        return run_in_subprocess(
            sampling.state, text, previews.page_of(id), address, self.field("name")
        )

    def _page(self) -> Page:
        if (page := previews.page_of(self.field("page"))) is None:
            raise Refusal("The fetched page has expired. Load it again.")
        return page

    def _free_name(self, url: str) -> str:
        name = name_from((urlsplit(url).hostname or "").removeprefix("www.")) or "connector"
        return DefinitionStore(CONNECTORS).free_name(name)
