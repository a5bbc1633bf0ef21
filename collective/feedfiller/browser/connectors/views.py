"""The connectors' table, their published set, and their REST services."""

from typing import Any, Self

from plone import api
from plone.protect.interfaces import IDisableCSRFProtection
from plone.restapi.services import Service
from zExceptions import BadRequest, NotFound
from zope.interface import alsoProvides, implementer
from zope.publisher.interfaces import IPublishTraverse

from collective.feedfiller.browser.definitions.views import Published, ShelfPage
from collective.feedfiller.connecting import previews
from collective.feedfiller.connecting.shelf import CLASSES, CONNECTORS, followers
from collective.feedfiller.definitions.definitions import Definition
from collective.feedfiller.errors import Refusal
from collective.feedfiller.i18n import _
from collective.feedfiller.restapi.definitions import ShelfService, sent_text
from collective.feedfiller.sources.connectors.secrecy import holds_secret
from collective.feedfiller.sources.lines import NamedConnector
from collective.feedfiller.subprocesses import workshop

BUILDER = "connector-builder"


class ConnectorsPage(ShelfPage):
    kind = CONNECTORS

    def repair_url(self, name: str) -> str:
        is_class = self.shelf.in_use()[name].definition in CLASSES
        return CONNECTORS.url("" if is_class else BUILDER, name=name)

    def links(self) -> list[tuple[str, str]]:
        if not self.entry:
            return [(_("Build one by clicking"), CONNECTORS.url(BUILDER))]
        if self.entry.definition in CLASSES:
            return []
        return [(_("Preview and edit"), self.repair_url(self.wanted))]

    def notes(self) -> list[str]:
        if self.entry is None:
            return []
        paths = sorted({one.path for name, one in followers() if name == self.wanted})
        values = {"line": str(NamedConnector(self.wanted)), "folders": ", ".join(paths)}
        notes = [
            _("Followed by ${folders}.", mapping=values)
            if paths
            else _("No folder follows it yet. Add ${line} to a folder's feeds.", mapping=values)
        ]
        for use in self.health(self.entry).recent[-1:]:
            count, *remarks = use.facts
            found = _("Entries at the last poll: ${count}.", mapping={"count": count})
            notes += [use.problem] if use.problem else [found, *remarks]
        if self.entry.definition not in CLASSES and holds_secret(self.entry.definition.text):
            notes.append(_("It seems to hold a password or a key, so it is never published."))
        return notes


class PublishedConnectors(Published):
    kind = CONNECTORS

    def is_public(self, definition: Definition) -> bool:
        return not holds_secret(definition.text)


class ConnectorsService(ShelfService):
    kind = CONNECTORS


class StartPreview(Service):
    def reply(self) -> dict[str, Any]:
        alsoProvides(self.request, IDisableCSRFProtection)
        text = sent_text(self.request)
        try:
            workshop.run(CONNECTORS.read, text, "preview")
        except Refusal as refusal:
            raise BadRequest(str(refusal)) from None
        answer = _answer(previews.start(text=text), None)
        self.request.response.setStatus(202)
        self.request.response.setHeader("Location", answer["@id"])
        return answer


@implementer(IPublishTraverse)
class GetPreview(Service):
    id = ""

    def publishTraverse(self, request: Any, name: str) -> Self:
        self.id = name
        return self

    def reply(self) -> dict[str, Any]:
        if (preview := previews.find(self.id)) is None:
            raise NotFound(self.id)
        return _answer(self.id, preview["result"])


def _answer(id: str, result: dict[str, Any] | None) -> dict[str, Any]:
    address = f"{api.portal.get().absolute_url()}/@feedfiller-connector-previews/{id}"
    return {"@id": address, "done": result is not None, **(result or {})}
