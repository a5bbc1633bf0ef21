"""A shelf through plone.restapi."""

from datetime import UTC, datetime
from typing import Any, Self

from plone.protect.interfaces import IDisableCSRFProtection
from plone.restapi.batching import HypermediaBatch
from plone.restapi.deserializer import json_body
from plone.restapi.services import Service
from zExceptions import BadRequest, NotFound
from zope.interface import alsoProvides, implementer
from zope.publisher.interfaces import IPublishTraverse

from collective.feedfiller.definitionstore.kind import Kind
from collective.feedfiller.definitionstore.shelf import Entry, Shelf
from collective.feedfiller.definitionstore.watch import Watch
from collective.feedfiller.errors import Refusal
from collective.feedfiller.subprocesses import workshop


def sent_text(request: Any) -> str:
    is_json = request.getHeader("Content-Type", "").startswith("application/json")
    if not (is_json and isinstance(text := json_body(request).get("text"), str)):
        raise BadRequest('Send application/json, with the TOML as "text".')
    return text


@implementer(IPublishTraverse)
class ShelfService(Service):
    """Register it for GET, POST, PATCH and DELETE."""

    kind: Kind
    wanted = ""

    def publishTraverse(self, request: Any, name: str) -> Self:
        if self.wanted:
            raise NotFound(name)
        self.wanted = name
        return self

    def reply(self) -> Any:
        self.shelf = Shelf(self.kind)
        method = self.request.method
        if (
            self.wanted or method in ("PATCH", "DELETE")
        ) and self.wanted not in self.shelf.in_use():
            raise NotFound(self.wanted)
        if method == "GET":
            return self._whole(self.wanted) if self.wanted else self._listing()
        # As in all of plone.restapi. No other site's form can send DELETE, PATCH or JSON.
        alsoProvides(self.request, IDisableCSRFProtection)
        return self._delete() if method == "DELETE" else self._save()

    def _save(self) -> Any:
        text = sent_text(self.request)
        try:
            definition = workshop.run(self.kind.read, text, self.wanted)
            self.shelf.save(definition, replaces=self.wanted)
        except Refusal as refusal:
            raise BadRequest(str(refusal)) from None
        whole = self._whole(definition.name)
        if not self.wanted:
            self.request.response.setStatus(201)
            self.request.response.setHeader("Location", whole["@id"])
        return whole

    def _delete(self) -> Any:
        if not self.shelf.is_local(self.wanted):
            raise BadRequest("It comes from a subscription or an add-on, so it cannot be deleted.")
        self.shelf.delete(self.wanted)
        return self.reply_no_content()

    def _listing(self) -> dict[str, Any]:
        batch = HypermediaBatch(self.request, sorted(self.shelf.in_use().values()))
        listing = {"@id": batch.canonical_url, "items_total": batch.items_total}
        listing["items"] = list(map(self._summary, batch))
        return listing | ({"batching": batch.links} if batch.links else {})

    def _summary(self, entry: Entry) -> dict[str, Any]:
        name, health = entry.definition.name, Watch(self.kind).of(entry.definition)
        return {
            "@id": f"{self.context.absolute_url()}/@feedfiller-{self.kind.name}/{name}",
            "name": name,
            "serves": list(entry.definition.claims),
            "origin": entry.origin.name.lower(),
            "hits": health.hits,
            "misses": health.misses,
            "problem": health.problem,
        }

    def _whole(self, name: str) -> dict[str, Any]:
        entry = self.shelf.in_use()[name]
        versions = [
            {"text": text, "saved": datetime.fromtimestamp(saved, UTC).isoformat(), "user": user}
            for text, saved, user in self.shelf.versions(name)
        ]
        return self._summary(entry) | {"text": entry.definition.text, "versions": versions}
