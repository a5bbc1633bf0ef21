"""Refilling the items that a rule serves, from their stored pages and never from the network."""

from collective.feedfiller.content.paths import path_of_brain
from collective.feedfiller.definitions import Definition
from collective.feedfiller.flaying.rules.flayer import PREFIX
from collective.feedfiller.queueing import requests
from collective.feedfiller.queueing.desk import current_desk
from collective.feedfiller.queueing.queue import URGENT
from collective.feedfiller.siterules.storedpages import items_from

SERVED = "refill for a rule"
# Only the items that the rule did not fill.
MISSED = "refill for a repair"


def start(rule: Definition, kind: str = SERVED) -> int:
    """Gives the number of items. None of them is loaded, so this is quick for thousands."""
    for brain in items_from(rule.claims):
        requests.queue_at(path_of_brain(brain), kind, _lane(rule.name))
    return left(rule.name)


def left(name: str) -> int:
    return sum(1 for _ in current_desk().queue.line(_lane(name), ""))


def cancel(name: str) -> None:
    queue = current_desk().queue
    for job in list(queue.line(_lane(name), "")):
        queue.remove(job)


def _lane(name: str) -> str:
    """A lane for each rule, so that what is left of its work can be counted."""
    return f"{URGENT}{PREFIX}{name}"
