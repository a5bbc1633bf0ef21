"""Counting each definition's hits and misses, and flagging those that have stopped working."""

from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

from persistent.mapping import PersistentMapping

from collective.feedfiller.definitions.definitions import Definition
from collective.feedfiller.definitionstore.kind import Kind
from collective.feedfiller.definitionstore.shelf import Shelf

# A definition is broken after this many misses in a row, or in the uses that are remembered.
MISSES_IN_A_ROW = 3
MISSES_IN_ALL = 5
REMEMBERED = 10


class Use(NamedTuple):
    # What it was used on, such as an item's path. A later use on the same takes this one's place.
    subject: str
    # Empty for a hit.
    problem: str = ""
    # Plain values that the kind wants to remember.
    facts: tuple = ()


@dataclass(frozen=True)
class Health:
    """Of a definition as it is now: a change to its text starts the count anew."""

    name: str
    url: str
    hits: int = 0
    misses: int = 0
    recent: tuple[Use, ...] = ()

    @property
    def missed(self) -> list[Use]:
        return [use for use in self.recent if use.problem]

    @property
    def problem(self) -> str:
        """Empty unless the definition is broken."""
        last = [bool(use.problem) for use in self.recent[-MISSES_IN_A_ROW:]]
        if sum(last) == MISSES_IN_A_ROW or (any(last) and len(self.missed) >= MISSES_IN_ALL):
            return self.missed[-1].problem
        return ""


class Watch:
    def __init__(self, kind: Kind) -> None:
        self.shelf = Shelf(kind)

    def of(self, definition: Definition) -> Health:
        name, url = definition.name, self.shelf.kind.url(name=definition.name)
        record = self.shelf.read("health", {}).get(name)
        if record is None or record["version"] != version_of(definition):
            return Health(name, url)
        recent = tuple(map(Use._make, record["recent"]))
        return Health(name, url, record["hits"], record["misses"], recent)

    def broken(self) -> list[Health]:
        in_use = self.shelf.in_use()
        used = (in_use[name].definition for name in self.shelf.read("health", {}) if name in in_use)
        return [health for health in map(self.of, used) if health.problem]

    def record(self, definition: Definition, use: Use) -> tuple[Use, ...]:
        """Gives the recent uses. It writes one small object, which no manager's request does."""
        health = self.of(definition)
        redone = [one for one in health.recent if one.subject == use.subject]
        recent = [use if one in redone else one for one in health.recent]
        recent = recent if redone else [*recent, use][-REMEMBERED:]
        missed = bool(use.problem) - sum(bool(one.problem) for one in redone)
        record = self.shelf.store()["health"].setdefault(definition.name, PersistentMapping())
        record.update(
            version=version_of(definition),
            hits=health.hits + 1 - len(redone) - missed,
            misses=health.misses + missed,
            recent=tuple(map(tuple, recent)),
        )
        return tuple(recent)


def version_of(definition: Definition) -> int:
    return crc32(definition.text.encode())
