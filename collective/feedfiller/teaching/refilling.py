"""Refilling the items that a rule serves, from their stored pages and never from the network."""

import time

from collective.feedfiller.content import rawpages
from collective.feedfiller.filling.desk import content_at, current_desk, path_of_brain
from collective.feedfiller.filling.queue import URGENT, Job
from collective.feedfiller.filling.tasks.base import Write
from collective.feedfiller.filling.tasks.fills import FillTask
from collective.feedfiller.flaying.rules.flayer import PREFIX
from collective.feedfiller.pipeline import Pipeline
from collective.feedfiller.sharing.definitions import Definition
from collective.feedfiller.teaching.stored import items_from

SERVED = "refill for a rule"
# Only the items that the rule did not fill.
MISSED = "refill for a repair"


def start(rule: Definition, kind: str = SERVED) -> int:
    """Gives the number of items. None of them is loaded, so this is quick for thousands."""
    queue = current_desk().queue
    for brain in items_from(rule.claims):
        queue.add(Job(path_of_brain(brain), kind, _lane(rule.name), "", time.time()))
    return left(rule.name)


def left(name: str) -> int:
    return sum(1 for _ in current_desk().queue.line(_lane(name), ""))


def cancel(name: str) -> None:
    queue = current_desk().queue
    for job in list(queue.line(_lane(name), "")):
        queue.remove(job)


class RuleRefillTask(FillTask):
    """Goes by the item's rule, not the job's: a job replaces that of another rule for the host."""

    def read(self) -> None:
        super().read()
        item = content_at(self.job.path)
        pages = list(rawpages.read(item))
        rule = self.flayers.rule_for(pages[0].url) if pages else None
        if rule and not (self.job.kind == MISSED and item.flayer == PREFIX + rule.name):
            self.stored = pages

    async def run(self, pipeline: Pipeline) -> list[Write]:
        return await super().run(pipeline) if self.stored else [self.finish(lambda item: None)]


def _lane(name: str) -> str:
    """A lane for each rule, so that what is left of its work can be counted."""
    return f"{URGENT}{PREFIX}{name}"
