"""@@feedfiller-teach on an item: the page, and the JSON actions that its script posts to it."""

import json
from functools import cached_property
from itertools import islice
from typing import Any
from urllib.parse import urlencode

from Products.Five.browser.pagetemplatefile import ViewPageTemplateFile
from zExceptions import BadRequest

from collective.feedfiller.browser.actions import ScriptedView
from collective.feedfiller.definitions import name_from
from collective.feedfiller.definitions.editing import with_values
from collective.feedfiller.definitionstore.store import DefinitionStore
from collective.feedfiller.errors import Refusal
from collective.feedfiller.flaying.page import Page
from collective.feedfiller.flaying.rules.format import FIELDS
from collective.feedfiller.flaying.rules.learning import host_pattern
from collective.feedfiller.i18n import _
from collective.feedfiller.limits import LIMITS
from collective.feedfiller.siterules import picking, previews, storedpages
from collective.feedfiller.siterules.flayers import site_flayers
from collective.feedfiller.siterules.rules import RULES
from collective.feedfiller.subprocesses.pool import run_in_subprocess

OTHER_PAGES = 5
TOOLS = {
    "body": _("Body"),
    "strip": _("Strip"),
    "title": _("Title"),
    "author": _("Author"),
    "date": _("Date"),
    "copyright": _("Copyright"),
}


class Editor(ScriptedView):
    tools = list(TOOLS.items())
    refill_page = ViewPageTemplateFile("templates/refill.pt")

    @cached_property
    def page(self) -> Page | None:
        return storedpages.page_of(self.context)

    @cached_property
    def host(self) -> str:
        return host_pattern(self._page().url)

    def do_open(self) -> dict[str, Any]:
        page, flayers = self._page(), site_flayers()
        rule = flayers.rule_for(page.url)
        others = (
            (item, other)
            for item, other in storedpages.latest_with_pages(rule.claims if rule else [self.host])
            if other.url != page.url and flayers.rule_for(other.url) == rule
        )
        chosen = list(islice(others, OTHER_PAGES))
        pages = [page, *(other for _item, other in chosen)]
        text = rule.text if rule else self._new_rule()
        seconds = LIMITS.flay_seconds * len(pages)
        return run_in_subprocess(previews.opening, pages, text, not rule, seconds=seconds) | {
            "name": rule.name if rule else "",
            "others": [
                {"title": item.Title(), "url": item.absolute_url()} for item, _page in chosen
            ],
        }

    def do_preview(self) -> dict[str, Any]:
        return run_in_subprocess(previews.preview, self.field("text"), self._page())

    def do_change(self) -> dict[str, Any]:
        """Each field that is sent has its new texts, as a list in JSON."""
        keys = [key for key in (*TOOLS, "strip_text", "verify") if self.field(key)]
        values = {key: self._texts(key) for key in keys}
        return run_in_subprocess(previews.changed, self.field("text"), self._page(), values)

    def do_pick(self) -> dict[str, Any]:
        field, number = self.field("field"), self.field("number")
        if field not in (*FIELDS, "strip") or not number.isdecimal():
            raise BadRequest("A pick needs a field and an element's number.")
        click = picking.Click(field, int(number), self.field("choice"), bool(self.field("also")))
        return run_in_subprocess(picking.pick, self.field("text"), self._page(), click)

    def do_save(self) -> dict[str, Any]:
        name = self.field("name")
        rule = run_in_subprocess(RULES.read, self.field("text"), name)
        DefinitionStore(RULES).save(rule, replaces=name)
        page = f"{self.context.absolute_url()}/@@feedfiller-refill?{urlencode({'name': rule.name})}"
        return {
            "name": rule.name,
            "items": len(storedpages.items_from(rule.claims)),
            "refill": page,
        }

    def _page(self) -> Page:
        if self.page is None:
            raise Refusal("This item has no stored web page.")
        return self.page

    def _texts(self, key: str) -> list[str]:
        try:
            return list(map(str, json.loads(self.field(key))))
        except (ValueError, TypeError):
            raise BadRequest(f"{key} must be a list in JSON.") from None

    def _new_rule(self) -> str:
        name = DefinitionStore(RULES).free_name(name_from(self.host))
        return with_values("", {"name": [name], "url": [self.host]})
