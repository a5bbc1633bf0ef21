"""A shelf's pages: the table, one definition, and the address at which it is published."""

from functools import cached_property
from pathlib import Path
from typing import Any

from DateTime import DateTime
from plone import api
from plone.base.batch import Batch
from Products.Five import BrowserView
from Products.Five.browser.pagetemplatefile import ViewPageTemplateFile
from zExceptions import NotFound
from ZPublisher.HTTPResponse import make_content_disposition

from collective.feedfiller.browser.actions import ActionView
from collective.feedfiller.browser.batching import batch_of
from collective.feedfiller.definitions.archives import collect_in, zipped
from collective.feedfiller.definitions.definitions import Definition
from collective.feedfiller.definitionstore.kind import Kind
from collective.feedfiller.definitionstore.shelf import Entry, Origin, Shelf, Version
from collective.feedfiller.definitionstore.subscriptions import Subscriptions
from collective.feedfiller.definitionstore.watch import Health, Watch
from collective.feedfiller.errors import Refusal
from collective.feedfiller.i18n import _
from collective.feedfiller.limits import LIMITS
from collective.feedfiller.subprocesses import workshop

PAGE_SIZE = 50
ORIGINS = {
    Origin.LOCAL: _("This site"),
    Origin.PACKAGED: _("An add-on"),
    Origin.SUBSCRIBED: _("A subscription"),
}


class ShelfPage(ActionView):
    """The table; with `?name=` one definition; and with `?new=1` the form for another."""

    kind: Kind
    table = ViewPageTemplateFile("templates/table.pt")
    single = ViewPageTemplateFile("templates/definition.pt")
    mistake = ""
    remarks: tuple[str, ...] = ()

    def __call__(self) -> Any:
        self.request.set("disable_border", True)
        self.shelf, self.subscriptions = Shelf(self.kind), Subscriptions(self.kind)
        self.wanted = self.field("name")
        if self.wanted and not (self.entry or self.versions):
            raise NotFound(self.wanted)
        if self.field("export"):
            return self._export()
        if self.field("action"):
            try:
                if (address := self.act()) is not None:
                    return self.request.response.redirect(address)
            except Refusal as refusal:
                self.mistake = str(refusal)
                self.request.response.setStatus(400)
        return self.single() if self.wanted or self.field("new") else self.table()

    # What a kind may add.

    def repair_url(self, name: str) -> str:
        """Where a broken definition is mended."""
        return self.kind.url(name=name)

    def links(self) -> list[tuple[str, str]]:
        """The label and address of more buttons, for the table or for the `entry` in view."""
        return []

    def misses(self) -> list[tuple[Any, str]]:
        """Content on which the `entry` in view has missed of late, each with how."""
        return []

    def notes(self) -> list[str]:
        """More to say of the `entry` in view."""
        return []

    # Each action gives the address to go to, or None to show this page.

    def do_save(self) -> str:
        return self._save(self.field("text"))

    def do_restore(self) -> str:
        texts = {str(number): version.text for number, version in self.versions}
        return self._save(texts.get(self.field("version"), ""))

    def do_delete(self) -> str:
        self.shelf.delete(self.wanted)
        return self._done(_("Deleted. You can restore it from the list of deleted ones."))

    def do_import(self) -> None:
        upload = self.request.form.get("file")
        if not getattr(upload, "filename", ""):
            raise Refusal("Choose a file to import.")
        content, name = upload.read(LIMITS.collection_bytes + 1), Path(upload.filename).name
        collection = workshop.run(
            collect_in, content, name, self.kind.collect, seconds=LIMITS.collection_seconds
        )
        counts = {"taken": self.shelf.take(collection, replace=bool(self.field("replace")))}
        counts["refused"] = len(collection.mistakes)
        self.remarks = collection.remarks()
        message = _("Imported: ${taken}. Refused: ${refused}.", mapping=counts)
        api.portal.show_message(message, self.request, "warning" if counts["refused"] else "info")

    def do_publish(self) -> str:
        self.shelf.published = bool(self.field("published"))
        return self._done(_("Published.") if self.shelf.published else _("No longer published."))

    def do_subscribe(self) -> str:
        self.subscriptions.add(self.field("address"))
        return self._done(_("Subscribed. The download starts in a moment."))

    def do_unsubscribe(self) -> str:
        self.subscriptions.remove(self.field("subscription"))
        return self._done(_("Unsubscribed."))

    def do_refresh(self) -> str:
        self.subscriptions.refresh()
        return self._done(_("The download starts in a moment."))

    # For the templates.

    @cached_property
    def entry(self) -> Entry | None:
        return self.shelf.in_use().get(self.wanted)

    @cached_property
    def versions(self) -> list[tuple[int, Version]]:
        """Newest first, each with its number."""
        return list(enumerate(self.shelf.versions(self.wanted), 1))[::-1]

    def text(self) -> str:
        start = self.kind.example if not self.wanted else ""
        return self.field("text") or (self.entry.definition.text if self.entry else start)

    def batch(self) -> Batch:
        words = self.field("search").strip().lower()
        found = [
            entry
            for entry in self.shelf.in_use().values()
            if words in " ".join([entry.definition.name, *entry.definition.claims]).lower()
        ]
        found.sort(key=lambda entry: (entry.origin, entry.definition.name))
        return batch_of(found, PAGE_SIZE, self.request)

    def health(self, entry: Entry) -> Health:
        return Watch(self.kind).of(entry.definition)

    def broken(self) -> list[Health]:
        return Watch(self.kind).broken()

    def origin(self, entry: Entry) -> str:
        return ORIGINS[entry.origin]

    def when(self, moment: float) -> str:
        return api.portal.get_localized_time(DateTime(moment), long_format=True)

    def _save(self, text: str) -> str:
        definition = workshop.run(self.kind.read, text, self.wanted)
        self.shelf.save(definition, replaces=self.wanted)
        return self._done(_("Saved. It is in use from now on."), name=definition.name)

    def _done(self, message: str, **query: str) -> str:
        api.portal.show_message(message, self.request)
        return self.kind.url(**query)

    def _export(self) -> bytes:
        if self.entry:
            _attach(self.request, f"{self.wanted}.toml", "application/toml; charset=utf-8")
            return self.entry.definition.text.encode()
        _attach(self.request, f"{self.kind.name}.zip", "application/zip")
        return zipped(self.shelf.local())


class Published(BrowserView):
    """The site's own definitions, for anyone, if a manager has published them."""

    kind: Kind

    def __call__(self) -> bytes:
        shelf, response = Shelf(self.kind), self.request.response
        if not shelf.published:
            raise NotFound("This site does not publish these.")
        response.setHeader("ETag", etag := f'"{shelf.revision}"')
        if self.request.getHeader("If-None-Match") == etag:
            response.setStatus(304)
            return b""
        _attach(self.request, f"{self.kind.name}.zip", "application/zip")
        return zipped(filter(self.is_public, shelf.local()))

    def is_public(self, definition: Definition) -> bool:
        return True


def _attach(request: Any, name: str, content_type: str) -> None:
    request.response.setHeader("Content-Type", content_type)
    request.response.setHeader("Content-Disposition", make_content_disposition("attachment", name))
    request.response.setHeader("X-Content-Type-Options", "nosniff")
