"""The items that a query finds for the current user.

A selection holds the catalog's record numbers and reads the indexes directly. So it can sort, fold
and list the sources of ten thousand items without making a brain of each.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, islice
from typing import Any, Self

from plone import api
from Products.ZCTextIndex.ParseTree import ParseError

from collective.feedfiller.content.fillable import IFillable
from collective.feedfiller.i18n import _
from collective.feedfiller.interfaces import IFeedsContainer
from collective.feedfiller.search.filters import BadFilter, ItemFilter


def items_query(container: Any) -> dict[str, Any]:
    path = "/".join(container.getPhysicalPath())
    return {
        "path": {"query": path, "depth": 1 if IFeedsContainer.providedBy(container) else -1},
        "object_provides": IFillable.__identifier__,
    }


@contextmanager
def understood() -> Iterator[None]:
    try:
        yield
    except ParseError:
        raise BadFilter(_("These words cannot be searched for. Try others.")) from None


def indexed(index: str) -> Any:
    """Maps record numbers to what the index has for them."""
    return api.portal.get_tool("portal_catalog")._catalog.getIndex(index).documentToKeyMap()


class Selection:
    def __init__(self, results: Any, by_relevance: bool = False) -> None:
        self.catalog = api.portal.get_tool("portal_catalog")
        found = list(islice(results._seq, len(results))) if results else []
        # A search for words pairs each record with its score.
        scored = found and isinstance(found[0], tuple)
        self.records: list[int] = sorted(record for _, record in found) if scored else found
        self.best_first = [record for _, record in found] if scored and by_relevance else []

    @classmethod
    def inside(cls, container: Any, wanted: ItemFilter | None = None) -> Self:
        query = items_query(container) | (wanted.query() if wanted else {})
        with understood():
            results = api.portal.get_tool("portal_catalog")(**query)
        return cls(results, bool(wanted and wanted.is_by_relevance))

    @cached_property
    def newest_first(self) -> list[int]:
        """Items of the same minute stay in the order of their arrival."""
        return sorted(self.records, key=indexed("article_date").__getitem__, reverse=True)

    @cached_property
    def copies(self) -> dict[int, list[int]]:
        """The duplicates of each story, if the selection has its first copy too."""
        first_uids, selected = indexed("duplicate_of"), set(self.records)
        by_uid = self.catalog._catalog.getIndex("UID")._index
        copies = defaultdict(list)
        for record in sorted(selected.intersection(first_uids.keys())):
            first = by_uid.get(first_uids[record])
            if first in selected and first not in first_uids:
                copies[first].append(record)
        return dict(copies)

    def stories(self, unfolded: int | None = None) -> list[int]:
        """Best or newest first, without the duplicates that fold under their first copy."""
        folded = set(chain.from_iterable(self.copies.values())) - {unfolded}
        return [record for record in self.best_first or self.newest_first if record not in folded]

    def neighbours(self, item: Any) -> tuple[Any, Any]:
        """The brains of the story before and the story after this item. Either may be None."""
        record = self.catalog.getrid("/".join(item.getPhysicalPath()))
        stories = self.stories(unfolded=record)
        if record not in stories:
            return None, None
        place = stories.index(record)
        before = self.brain(stories[place - 1]) if place else None
        return before, next(map(self.brain, stories[place + 1 : place + 2]), None)

    def brain(self, record: int) -> Any:
        return self.catalog._catalog[record]

    def values(self, index: str) -> list[str]:
        """Of a field index. Unlike the index's own list, it tells nothing of hidden items."""
        return _in_order(map(indexed(index).get, self.records))

    def recent_keywords(self, index: str, items: int) -> list[str]:
        keywords = map(indexed(index).get, self.newest_first[:items])
        return _in_order(chain.from_iterable(filter(None, keywords)))


def _in_order(values: Iterable[str | None]) -> list[str]:
    return sorted(filter(None, set(values)), key=str.casefold)
