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
from plone.app.contenttypes.behaviors.collection import ICollection, ISyndicatableCollection
from Products.ZCTextIndex.ParseTree import ParseError

from collective.feedfiller.content import triage
from collective.feedfiller.content.fillable import IFillable, can_edit
from collective.feedfiller.i18n import _
from collective.feedfiller.interfaces import IFeedsContainer
from collective.feedfiller.search.filters import BadFilter, ItemFilter


def items_query(container: Any) -> dict[str, Any]:
    """Return the catalog query for a feed folder's items, or for all below other content."""
    path = "/".join(container.getPhysicalPath())
    return {
        "path": {"query": path, "depth": 1 if IFeedsContainer.providedBy(container) else -1},
        "object_provides": IFillable.__identifier__,
    }


@contextmanager
def understood() -> Iterator[None]:
    """Turn the catalog's error for words that it cannot parse into a BadFilter."""
    try:
        yield
    except ParseError:
        raise BadFilter(_("These words cannot be searched for. Try others.")) from None


def indexed(index: str) -> Any:
    """Maps record numbers to what the index has for them."""
    return api.portal.get_tool("portal_catalog")._catalog.getIndex(index).documentToKeyMap()


class Selection:
    """The results of a catalog query, as record numbers."""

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
        found = cls(results, bool(wanted and wanted.is_by_relevance))
        return found.triaged(container, wanted) if wanted else found

    @classmethod
    def listed_in(cls, context: Any, wanted: ItemFilter) -> Self:
        """Return the items in a container, or those of a collection, which stay in its order."""
        if not ISyndicatableCollection.providedBy(context):
            return cls.inside(context, wanted)
        collection = ICollection(context)
        limit = collection.limit
        if limit == ICollection["limit"].default:  # Nobody chose it, so it should cost no item.
            limit = len(api.portal.get_tool("portal_catalog"))
        listed = cls(collection.results(batch=False, brains=True, limit=limit))
        return listed.only(cls.inside(api.portal.get(), wanted).records)

    def triaged(self, container: Any, wanted: ItemFilter) -> Self:
        """Return the part that the filter's `unread` and `triage` ask for."""
        found, verdict = self, wanted.triage.lower()
        if wanted.is_unread:
            if api.user.is_anonymous():
                raise BadFilter(_("Log in to see what you have not read."))
            found = self.unread
        if not verdict:
            return found
        if verdict not in (triage.KEPT, triage.DISCARDED, triage.UNDECIDED):
            raise BadFilter(_("The triage must be kept, discarded or undecided."))
        if not can_edit(container):
            raise BadFilter(_("Only editors see what is kept and discarded."))
        decision = triage.Decisions().of
        return found.only(
            record for record, uid, first in found.uids() if decision(uid, first).verdict == verdict
        )

    @cached_property
    def unread(self) -> Self:
        """The part that the current user has not read. A late copy is as read as its story."""
        if not (marks := set(triage.read_marks())):
            return self
        number = triage.number_of
        return self.only(
            record
            for record, uid, first in self.uids()
            if number(uid) not in marks and not (first and number(first) in marks)
        )

    def uids(self) -> Iterator[tuple[int, str, str | None]]:
        """Yield each record with its UID, and with that of its story's first copy if it is none."""
        uids, firsts = (map(indexed(name).get, self.records) for name in ("UID", "duplicate_of"))
        return zip(self.records, uids, firsts, strict=True)

    def only(self, records: Iterable[int]) -> Self:
        """Return the part that has these records."""
        part, wanted = type(self)(()), set(records)
        part.records = [record for record in self.records if record in wanted]
        part.best_first = [record for record in self.best_first if record in wanted]
        return part

    @property
    def story_count(self) -> int:
        return len(self.records) - sum(map(len, self.copies.values()))

    @cached_property
    def newest_first(self) -> list[int]:
        """Items of the same minute stay in the order of their arrival."""
        return sorted(self.records, key=indexed("article_date").__getitem__, reverse=True)

    @cached_property
    def copies(self) -> dict[int, list[int]]:
        """The duplicates of each story, under its first copy, or else under one of them."""
        first_uids, selected = indexed("duplicate_of"), set(self.records)
        by_uid = self.catalog._catalog.getIndex("UID")._index
        copies, stand_ins = defaultdict(list), dict[str, int]()
        for record in sorted(selected.intersection(first_uids.keys())):
            first = by_uid.get(first_uids[record])
            if first not in selected or first in first_uids:
                first = stand_ins.setdefault(first_uids[record], record)
            if first != record:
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
