"""Refilling the items that a rule serves, from their stored pages and never from the network."""

from collective.feedfiller.content.paths import paths_of_brains
from collective.feedfiller.definitions import Definition
from collective.feedfiller.definitionstore.store import DefinitionStore
from collective.feedfiller.flaying.rules.flayer import PREFIX
from collective.feedfiller.queueing import requests
from collective.feedfiller.queueing.desk import current_desk
from collective.feedfiller.queueing.queue import URGENT
from collective.feedfiller.siterules.rules import RULES
from collective.feedfiller.siterules.storedpages import items_from

SERVED = "refill for a rule"
# Only the items that the rule did not fill.
MISSED = "refill for a repair"


def start(rule: Definition, kind: str = SERVED) -> int:
    """Queue the refills, and return their number. No item is loaded, so thousands are quick."""
    DefinitionStore(RULES).data()["notes"].pop(_edited_key(rule.name), None)
    for path in paths_of_brains(items_from(rule.claims)):
        requests.queue_at(path, kind, _lane(rule.name))
    return left(rule.name)


def edited(name: str) -> int:
    """Return how many items the rule's last refill has left as an editor had changed them."""
    return DefinitionStore(RULES).read("notes", {}).get(_edited_key(name), 0)


def count_edited(name: str) -> None:
    """Count one more such item."""
    DefinitionStore(RULES).data()["notes"][_edited_key(name)] = edited(name) + 1


def left(name: str) -> int:
    """Return the number of the rule's refills that are still queued."""
    return sum(1 for _ in current_desk().queue.line(_lane(name), ""))


def cancel(name: str) -> None:
    """Take the rule's refills out of the queue."""
    queue = current_desk().queue
    for job in list(queue.line(_lane(name), "")):
        queue.remove(job)


def _edited_key(name: str) -> str:
    return f"edited items of {name}"


def _lane(name: str) -> str:
    """A lane for each rule, so that what is left of its work can be counted."""
    return f"{URGENT}{PREFIX}{name}"
