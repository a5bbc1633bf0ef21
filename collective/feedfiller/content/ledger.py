"""Which stories a folder has had."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from BTrees.OOBTree import OOBTree
from zope.annotation.interfaces import IAnnotations

from collective.feedfiller.content.origin import origin_of
from collective.feedfiller.interfaces import IFeedItem

KEY = "collective.feedfiller.ledger"
# Before the id of an item that has left, as the key for its Stamp.
_LEFT = "†"


class Stamp(NamedTuple):
    """What tells an entry from a later one that has the same link."""

    feed: str = ""
    guid: str = ""
    headline: str = ""
    date: datetime | None = None

    @classmethod
    def of(cls, item: Any) -> "Stamp":
        origin = origin_of(item)
        return cls(origin.feed, origin.guid, origin.headline, item.entry_date)


class Match(NamedTuple):
    shared_keys: int
    stamp: Stamp
    # None if it has left the folder.
    item: Any


class Ledger:
    """Maps identity keys to item ids. Keys outlive their item, so that it does not come back."""

    def __init__(self, folder: Any) -> None:
        self.folder = folder
        self.annotations = IAnnotations(folder)

    def match(self, keys: Iterable[str]) -> Match | None:
        """The story that has the most of these keys."""
        ids, wanted = self.annotations.get(KEY, {}), sorted(keys)
        for name, count in Counter(ids[key] for key in wanted if key in ids).most_common(1):
            item = self.folder._getOb(name, None)
            # Something else may have taken the id of one that has left.
            if IFeedItem.providedBy(item) and not set(wanted).isdisjoint(origin_of(item).keys):
                return Match(count, Stamp.of(item), item)
            return Match(count, Stamp(*ids.get(_LEFT + name, ())), None)
        return None

    def item(self, keys: Iterable[str]) -> Any:
        match = self.match(keys)
        return match.item if match else None

    def enter(self, item: Any, keys: Iterable[str]) -> None:
        """A key that another item has stays with that one."""
        for key in keys:
            if self.item([key]) is None:
                self._ids()[key] = item.getId()

    def leave(self, item: Any, name: str) -> None:
        self._ids()[_LEFT + name] = tuple(Stamp.of(item))

    def _ids(self) -> OOBTree:
        if KEY not in self.annotations:
            self.annotations[KEY] = OOBTree()
        return self.annotations[KEY]
