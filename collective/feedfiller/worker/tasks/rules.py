"""Refilling one of the items that a rule serves."""

from typing import Any

from collective.feedfiller.content import edits, rawpages
from collective.feedfiller.content.paths import content_at
from collective.feedfiller.flaying.rules.flayer import PREFIX
from collective.feedfiller.pipeline import Pipeline
from collective.feedfiller.pipeline.results import Outcome
from collective.feedfiller.queueing.tasks import Write
from collective.feedfiller.siterules.refilling import MISSED, count_edited
from collective.feedfiller.worker.tasks.fills import FillTask


class RuleRefillTask(FillTask):
    """Goes by the item's rule, not the job's: a job replaces that of another rule for the host."""

    def read(self) -> None:
        super().read()
        item = content_at(self.job.path)
        pages = list(rawpages.read(item))
        rule = self.flayers.rule_for(pages[0].url) if pages else None
        if rule and not (self.job.kind == MISSED and item.flayer == PREFIX + rule.name):
            self.stored, self.rule_name = pages, rule.name

    async def run(self, pipeline: Pipeline) -> list[Write]:
        return await super().run(pipeline) if self.stored else [self.finish(lambda item: None)]

    def store(self, outcome: Outcome, final_url: str, item: Any) -> None:
        if edits.edited(item, "text"):
            count_edited(self.rule_name)
        super().store(outcome, final_url, item)
