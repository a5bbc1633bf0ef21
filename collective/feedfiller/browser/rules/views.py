"""The rules' table, the refilling of a rule's items, and the repair of a broken rule."""

import json
from contextlib import suppress
from difflib import ndiff
from functools import cached_property
from typing import Any

from plone import api
from zExceptions import NotFound

from collective.feedfiller.browser.definitions.views import DefinitionsPage, DefinitionView
from collective.feedfiller.content.paths import content_at
from collective.feedfiller.definitions import Definition
from collective.feedfiller.definitionstore.health import Health, HealthLog
from collective.feedfiller.definitionstore.store import DefinitionStore, Entry
from collective.feedfiller.errors import Refusal
from collective.feedfiller.i18n import _
from collective.feedfiller.limits import LIMITS
from collective.feedfiller.siterules import previews, refilling, storedpages
from collective.feedfiller.siterules.flayers import site_flayers
from collective.feedfiller.siterules.rules import RULES
from collective.feedfiller.sources.lines import feed_address
from collective.feedfiller.subprocesses.pool import run_in_subprocess

REPAIR_PAGES = 5


class RulesPage(DefinitionsPage):
    """Adds the editor's buttons, a rule's missed items, and finding a rule by an address."""

    def found(self, search: str) -> list[Entry]:
        with suppress(ValueError):
            if rule := site_flayers().rule_for(feed_address(search)):
                return list(dict.fromkeys([self.store.in_use()[rule.name], *super().found(search)]))
        return super().found(search)

    def misses(self) -> list[tuple[Any, str]]:
        found = ((content_at(use.subject), use.problem) for use in reversed(self.health.missed))
        return [(item, problem) for item, problem in found if item is not None]

    def links(self) -> list[tuple[str, str]]:
        rule, flayers = self.definition, site_flayers()
        for item, page in storedpages.latest_with_pages(rule.claims) if rule else ():
            if flayers.rule_for(page.url) == rule:
                return [
                    (_("Open in the editor"), f"{item.absolute_url()}/@@feedfiller-teach"),
                    (_("Refill its items"), RULES.url("refill", name=self.wanted)),
                ]
        return []


class RuleView(DefinitionView):
    """About the rule that `?name=` names."""

    type = RULES

    @cached_property
    def rule(self) -> Definition:
        if (rule := DefinitionStore(RULES).get(self.field("name"))) is None:
            raise NotFound(self.field("name"))
        return rule

    def __call__(self) -> Any:
        self.request.set("disable_border", True)
        return self.act() if self.field("action") else self.index()


class Refill(RuleView):
    """Its actions answer in JSON, for static/refill.js."""

    def count(self) -> int:
        return len(storedpages.items_from(self.rule.claims))

    def left(self) -> int:
        return refilling.left(self.rule.name)

    def do_start(self) -> str:
        refilling.start(self.rule)
        return self.do_progress()

    def do_cancel(self) -> str:
        refilling.cancel(self.rule.name)
        return self.do_progress()

    def do_progress(self) -> str:
        self.request.response.setHeader("Content-Type", "application/json")
        return json.dumps({"left": self.left()})


class Repair(RuleView):
    mistake = ""

    @cached_property
    def health(self) -> Health:
        return HealthLog(RULES).of(self.rule)

    @cached_property
    def missed(self) -> list[tuple[Any, Any]]:
        """The latest items on which the rule missed, each with its page."""
        items = (content_at(use.subject) for use in self.health.missed[::-1][:REPAIR_PAGES])
        return [(item, page) for item in items if (page := storedpages.page_of(item))]

    @cached_property
    def proposal(self) -> dict[str, Any] | None:
        if not (pages := [page for _item, page in self.missed]):
            return None
        try:
            return run_in_subprocess(
                previews.repair, self.rule, pages, seconds=2 * LIMITS.flay_seconds
            )
        except Refusal as refusal:
            self.mistake = str(refusal)
            return None

    def difference(self, text: str) -> list[tuple[str, str]]:
        """Each line of the two versions, with the tag that shows what became of it."""
        tags = {" ": "span", "+": "ins", "-": "del"}
        lines = ndiff(self.rule.text.splitlines(), text.splitlines())
        return [(tags[line[0]], line) for line in lines if line[0] in tags]

    def do_accept(self) -> Any:
        try:
            rule = run_in_subprocess(RULES.read, self.field("text"), self.rule.name)
            DefinitionStore(RULES).save(rule, replaces=self.rule.name)
        except Refusal as refusal:
            api.portal.show_message(str(refusal), self.request, "error")
            return self.request.response.redirect(self.health.url)
        refilling.start(rule, refilling.MISSED)
        api.portal.show_message(_("The rule is repaired."), self.request)
        return self.request.response.redirect(RULES.url("refill", name=rule.name, started=1))
