"""All of a site's own definitions at once, through plone.restapi, for `feedfiller rules sync`."""

from typing import Any

from plone.protect.interfaces import IDisableCSRFProtection
from plone.restapi.deserializer import json_body
from plone.restapi.services import Service
from zExceptions import BadRequest
from zope.interface import alsoProvides

from collective.feedfiller.definitionstore.kind import Kind
from collective.feedfiller.definitionstore.shelf import Shelf
from collective.feedfiller.errors import Refusal
from collective.feedfiller.limits import LIMITS
from collective.feedfiller.subprocesses import workshop


class OwnService(Service):
    """Register it for GET and PATCH. An empty text stands for one that is deleted."""

    kind: Kind

    def reply(self) -> Any:
        self.shelf = Shelf(self.kind)
        if self.request.method == "PATCH":
            alsoProvides(self.request, IDisableCSRFProtection)
            try:
                self._change(json_body(self.request))
            except Refusal as refusal:
                raise BadRequest(str(refusal)) from None
        return {"texts": self._texts()}

    def _texts(self) -> dict[str, str]:
        own = {name: text for name, text, _ in self.shelf.local()}
        return dict.fromkeys(self.shelf.deleted(), "") | own

    def _change(self, changes: dict[str, Any]) -> None:
        texts, files = self._texts(), {}
        for name, change in changes.items():
            match change:
                case [str(old), str(new)] if old == texts.get(name, ""):
                    if new:
                        files[f"{name}.toml"] = new.encode(errors="replace")
                    else:
                        self.shelf.delete(name)
                case [str(), str()]:
                    raise Refusal(f"“{name}” has been changed meanwhile. Sync again.")
                case _:
                    raise Refusal("For each name, send a list of its old text and its new one.")
        collection = workshop.run(self.kind.collect, files, seconds=LIMITS.collection_seconds)
        if strays := collection.definitions.keys() - changes.keys():
            raise Refusal(f"“{min(strays)}” was sent under another name.")
        self.shelf.take(collection, replace=True)
        if collection.mistakes:
            raise Refusal(" ".join(collection.faults()))
