"""Which stories a folder has had."""

from collections.abc import Iterable
from operator import itemgetter
from typing import Any

from BTrees.OOBTree import OOBTree
from zope.annotation.interfaces import IAnnotations

from collective.feedfiller.content.origin import origin_of
from collective.feedfiller.interfaces import IFeedItem

KEY = "collective.feedfiller.ledger"


class Ledger:
    """Maps identity keys to item ids. Keys outlive their item, so that it does not come back."""

    def __init__(self, folder: Any) -> None:
        self.folder = folder
        self.annotations = IAnnotations(folder)

    def has_had(self, keys: Iterable[str]) -> bool:
        ids = self.annotations.get(KEY, {})
        return any(key in ids for key in keys)

    def item(self, keys: Iterable[str]) -> Any:
        """The item that has the most of these keys, or None."""
        ids, wanted = self.annotations.get(KEY, {}), set(keys)
        names = sorted({ids[key] for key in wanted if key in ids})
        items = filter(IFeedItem.providedBy, (self.folder._getOb(name, None) for name in names))
        # Something else may have taken a deleted item's id, and then it has none of them.
        shares = [(len(wanted.intersection(origin_of(item).keys)), item) for item in items]
        count, item = max(shares, key=itemgetter(0), default=(0, None))
        return item if count else None

    def enter(self, item: Any, keys: Iterable[str]) -> None:
        """A key that another item has stays with that one."""
        if KEY not in self.annotations:
            self.annotations[KEY] = OOBTree()
        for key in keys:
            if self.item([key]) is None:
                self.annotations[KEY][key] = item.getId()
