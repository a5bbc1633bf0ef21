"""Where a site keeps the definitions of one kind, with their earlier versions."""

import time
from collections.abc import Iterator, Mapping
from enum import IntEnum
from itertools import count
from typing import Any, NamedTuple
from uuid import uuid4

from BTrees.OOBTree import OOBTree
from persistent.mapping import PersistentMapping
from plone import api
from zope.annotation.interfaces import IAnnotations

from collective.feedfiller.definitions.definitions import (
    Collection,
    Definition,
    Mistake,
    check_claims,
)
from collective.feedfiller.definitionstore.kind import Kind


class Origin(IntEnum):
    """Of two definitions with one name, the lower origin is in use."""

    LOCAL = 1
    PACKAGED = 2
    SUBSCRIBED = 3


class Entry(NamedTuple):
    definition: Definition
    origin: Origin


class Version(NamedTuple):
    # Empty if the definition was deleted.
    text: str
    saved: float
    user: str


# By site and kind, the revision that was last read, and what it holds.
_in_use: dict[tuple, tuple[tuple, dict[str, Entry]]] = {}


class Shelf:
    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        self._site = api.portal.get()
        self.site_path = self._site.getPhysicalPath()
        self._key = f"collective.feedfiller.{kind.name}"

    def read(self, part: str, default: Any = None) -> Any:
        """Reading never writes, even in a site that has no shelf yet."""
        return IAnnotations(self._site).get(self._key, {}).get(part, default)

    def store(self) -> PersistentMapping:
        annotations = IAnnotations(self._site)
        if self._key not in annotations:
            # Each part is an object of its own, so that the worker and managers write apart.
            trees = ("local", "versions", "subscriptions", "subscribed", "health")
            annotations[self._key] = PersistentMapping({name: OOBTree() for name in trees})
            annotations[self._key]["notes"] = PersistentMapping()
        return annotations[self._key]

    @property
    def revision(self) -> str:
        return self.read("revision", "")

    def changed(self) -> None:
        # Not a number: after an aborted change, the same number would stand for other contents.
        self.store()["revision"] = uuid4().hex
        if self.kind.on_change:
            self.kind.on_change()

    @property
    def published(self) -> bool:
        return self.read("published", False)

    @published.setter
    def published(self, value: bool) -> None:
        self.store()["published"] = value

    def in_use(self) -> Mapping[str, Entry]:
        """By name. It is the same object until the shelf changes, and holds nothing persistent."""
        key = self.site_path, self.kind.name
        state = self.revision, len(self.kind.packaged)
        known = _in_use.get(key)
        if known is None or known[0] != state:
            known = _in_use[key] = state, {one.definition.name: one for one in self._entries()}
        return known[1]

    def local(self) -> list[Definition]:
        return [Definition(*row) for row in self.read("local", {}).values()]

    def is_local(self, name: str) -> bool:
        return name in self.read("local", {})

    def free_name(self, wanted: str) -> str:
        names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
        return next(name for name in names if name not in self.in_use())

    def versions(self, name: str) -> list[Version]:
        """Oldest first."""
        return [Version(*row) for row in self.read("versions", {}).get(name, ())]

    def deleted(self) -> list[str]:
        return [name for name in self.read("versions", {}) if not self.is_local(name)]

    def save(self, definition: Definition, replaces: str = "") -> None:
        """`replaces` names the definition that was edited. No other is ever overwritten."""
        if definition.name != replaces and self.is_local(definition.name):
            raise Mistake(f"name: “{definition.name}” is taken.")
        check_claims(definition, self._owners(but={replaces}))
        if replaces != definition.name:
            self.delete(replaces)
        self._put(definition)

    def take(self, collection: Collection, replace: bool) -> int:
        """Save what fits, and count it. The rest is added to the collection's mistakes."""
        owners = self._owners(but=set(collection.definitions) if replace else set())
        local, taken = self.read("local", {}), 0
        for name, definition in collection.definitions.items():
            try:
                if not replace and name in local and Definition(*local[name]) != definition:
                    raise Mistake(f"name: This site has its own “{name}”, which was kept.")
                check_claims(definition, owners)
            except Mistake as mistake:
                collection.mistakes[collection.files[name]] = str(mistake)
            else:
                self._put(definition)
                taken += 1
        return taken

    def delete(self, name: str) -> None:
        if self.is_local(name):
            del self.store()["local"][name]
            self._add_version(name, "")

    def _put(self, definition: Definition) -> None:
        local = self.store()["local"]
        if local.get(definition.name) != tuple(definition):
            local[definition.name] = tuple(definition)
            self._add_version(definition.name, definition.text)

    def _add_version(self, name: str, text: str) -> None:
        versions, user = self.store()["versions"], api.user.get_current().getUserName()
        versions[name] = (*versions.get(name, ()), (text, time.time(), user))
        self.changed()

    def _owners(self, but: set[str]) -> dict[str, str]:
        return {c: name for name, _, claims in self.local() if name not in but for c in claims}

    def _entries(self) -> Iterator[Entry]:
        """Those that give way come first. Of two subscriptions, the older wins."""
        subscriptions = self.read("subscriptions", {})
        for address in sorted(subscriptions, key=lambda one: -subscriptions[one]["added"]):
            for row in self.read("subscribed")[address].values():
                yield Entry(Definition(*row), Origin.SUBSCRIBED)
        yield from (Entry(one, Origin.PACKAGED) for one in self.kind.packaged.values())
        yield from (Entry(one, Origin.LOCAL) for one in self.local())
