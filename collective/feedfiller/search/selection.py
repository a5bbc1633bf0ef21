"""The items that a filter finds for the current user.

A selection holds records, which are positions in a table of the item index. It counts, sorts and
folds them there, and asks the catalog only for words and for the brains that a page shows.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any, Self

import numpy as np
from AccessControl import getSecurityManager
from Acquisition import aq_base
from plone import api
from plone.app.contenttypes.behaviors.collection import ICollection, ISyndicatableCollection
from Products.ZCTextIndex.ParseTree import ParseError

from collective.feedfiller.analysis.query import QueryError
from collective.feedfiller.content import triage
from collective.feedfiller.content.columns import Columns, Row, Table
from collective.feedfiller.content.fillable import IFillable, can_edit, is_fillable
from collective.feedfiller.content.item import ITEM_TYPE
from collective.feedfiller.content.itemindex import columns_in, has_item_index
from collective.feedfiller.content.numbers import is_in
from collective.feedfiller.content.paths import path_of, paths_of_brains
from collective.feedfiller.i18n import _, translated
from collective.feedfiller.interfaces import IFeedsContainer
from collective.feedfiller.search.filters import BadFilter, ItemFilter
from collective.feedfiller.search.queries import Search

_BRAINS_IN_A_QUERY = 100


def items_query(container: Any) -> dict[str, Any]:
    """Return the catalog query for a feed folder's items, or for all below other content."""
    path = "/".join(container.getPhysicalPath())
    return {
        "path": {"query": path, "depth": 1 if IFeedsContainer.providedBy(container) else -1},
        "object_provides": IFillable.__identifier__,
    }


class Selection:
    """Some rows of a table. `ranks` has each row's place, if they are sorted by relevance."""

    def __init__(self, table: Table, records: np.ndarray, ranks: np.ndarray | None = None) -> None:
        self.table, self.records, self.ranks = table, records, ranks

    def __len__(self) -> int:
        return len(self.records)

    @classmethod
    def inside(cls, container: Any, wanted: ItemFilter | None = None) -> Self:
        """Return the items in a feed folder, or all below other content. Raises a BadFilter."""
        is_recursive = not IFeedsContainer.providedBy(container)
        table = Table([*columns_in(path_of(container), is_recursive), _other_items(container)])
        found = cls(table, np.flatnonzero(_may_be_seen(table, container)))
        return found.filtered(container, wanted) if wanted else found

    @classmethod
    def listed_in(cls, context: Any, wanted: ItemFilter) -> Self:
        """Return the items in a container, or those of a collection, which stay in its order."""
        if not ISyndicatableCollection.providedBy(context):
            return cls.inside(context, wanted)
        found = cls.inside(api.portal.get(), wanted)
        records = dict(zip(found.column("path"), found.records.tolist(), strict=True))
        paths = paths_of_brains(_results_of(ICollection(context)))
        return cls(found.table, np.array([records[path] for path in paths if path in records], int))

    def filtered(self, container: Any, wanted: ItemFilter) -> Self:
        """Return the part that a filter asks for. Raises a BadFilter."""
        if wanted.is_unread and api.user.is_anonymous():
            raise BadFilter(_("Log in to see what you have not read."))
        found = self.unread if wanted.is_unread else self
        found = found.where(wanted.matches(self.table)[found.records])
        if wanted.q:
            found = found._searched(container, wanted)
        if not (verdict := wanted.triage.lower()):
            return found
        if verdict not in (triage.KEPT, triage.DISCARDED, triage.UNDECIDED):
            raise BadFilter(_("The triage must be kept, discarded or undecided."))
        if not can_edit(container):
            raise BadFilter(_("Only editors see what is kept and discarded."))
        return found.with_verdict(verdict)

    def where(self, is_wanted: Any) -> Self:
        """Return the records for which `is_wanted` is true. It has a value for each, or for all."""
        is_wanted = np.broadcast_to(np.asarray(is_wanted, bool), len(self))
        return type(self)(self.table, self.records[is_wanted], self.ranks)

    def matching(self, name: str, test: Callable[[Any], object]) -> Self:
        """Return the part whose value in a coded column passes a test."""
        return self.where(self.table.matching(name, test)[self.records])

    def counts(self, name: str) -> Counter[Any]:
        """Count the records that have each value of a coded column."""
        values, positions = self.table.coded(name)
        counts, found = np.bincount(positions[self.records]), Counter[Any]()
        for position in np.flatnonzero(counts):
            found[values[position]] += int(counts[position])
        return found

    def having(self, uids: Iterable[str]) -> Self:
        """Return the part that has these UIDs."""
        return self.where(is_in(self.column("number"), _ascending(uids)))

    def column(self, name: str) -> np.ndarray:
        """Return each record's value for a field of Row."""
        return self.table.take(name, self.records)

    def rows(self, records: Iterable[int] | None = None) -> Iterator[Row]:
        """Yield the rows of these records, or of all."""
        return self.table.rows(self.records if records is None else np.fromiter(records, int))

    def brains(self, records: Iterable[int]) -> Iterator[Any]:
        """Yield the brains of these records, as far as the catalog shows them to the user."""
        uids = self.table.take("UID", np.fromiter(records, int)).tolist()
        for start in range(0, len(uids), _BRAINS_IN_A_QUERY):
            some = uids[start : start + _BRAINS_IN_A_QUERY]
            # The time of publication has been checked, with the rights that the container gives.
            brains = api.portal.get_tool("portal_catalog")(UID=some, show_inactive=True)
            found = {brain.UID: brain for brain in brains}
            yield from (found[uid] for uid in some if uid in found)

    @cached_property
    def unread(self) -> Self:
        """The part that the current user has not read."""
        return self.with_mark(read=False)

    def with_mark(self, read: bool) -> Self:
        """Return the part that is read, or unread. A late copy is as read as its story."""
        marks = triage.ReadMarks().ascending()
        is_read, firsts = is_in(self.column("number"), marks), self.column("first_number")
        copies = np.flatnonzero(firsts)
        is_read[copies] |= is_in(firsts[copies], marks)
        return self.where(is_read == read)

    def with_verdict(self, verdict: str) -> Self:
        """Return the part that has this verdict. A copy that has none shares its story's."""
        verdicts = triage.Decisions().verdicts()
        decided = _ascending(verdicts)
        fitting = _ascending(uid for uid in verdicts if verdicts[uid] == verdict)
        own = self.column("number")
        deciding = np.where(is_in(own, decided), own, self.column("first_number"))
        has_none = ~is_in(deciding, decided) if verdict == triage.UNDECIDED else False
        return self.where(is_in(deciding, fitting) | has_none)

    @property
    def story_count(self) -> int:
        return len(self) - len(self._folded[0])

    @cached_property
    def newest_first(self) -> np.ndarray:
        """Items of the same minute stay in the order of their arrival."""
        return self.records[np.argsort(-(self.column("article_date") // 60), kind="stable")]

    @cached_property
    def in_order(self) -> np.ndarray:
        """All records, with the best first if they are ranked, or else the newest."""
        if self.ranks is None:
            return self.newest_first
        return self.records[np.argsort(self.ranks[self.records], kind="stable")]

    def stories(self, unfolded: Sequence[int] = ()) -> list[int]:
        """Return the records in order, without the duplicates that fold under their first copy."""
        is_shown = np.ones(len(self.table), bool)
        is_shown[self._folded[0]] = False
        is_shown[list(unfolded)] = True
        return self.in_order[is_shown[self.in_order]].tolist()

    def copies_of(self, uid: str) -> list[int]:
        """Return the records that fold under the item that has this UID."""
        copies, shown = self._folded
        return copies[shown == triage.number_of(uid)].tolist()

    def neighbours(self, item: Any) -> tuple[Any, Any]:
        """The brains of the story before and the story after this item. Either may be None."""
        if not (own := self.having([item.UID()]).records.tolist()):
            return None, None
        stories = self.stories(unfolded=own)
        place = stories.index(own[0])
        before, after = stories[max(place - 1, 0) : place], stories[place + 1 : place + 2]
        return next(self.brains(before), None), next(self.brains(after), None)

    def values(self, name: str) -> list[str]:
        """Return a column's values. Unlike an index's list, it tells nothing of hidden items."""
        return _in_order(self.counts(name))

    def recent_keywords(self, name: str, items: int) -> list[str]:
        """Return the authors or the tags of so many of the newest items."""
        return _in_order(chain.from_iterable(self.table.take(name, self.newest_first[:items])))

    @cached_property
    def _folded(self) -> tuple[np.ndarray, np.ndarray]:
        """The records of the duplicates, and for each the number of the copy that is shown.

        That is the story's first copy, or the earliest of the others if the first is not selected.
        """
        is_copy = self.column("first_number") != 0
        copies = np.sort(self.records[is_copy])
        numbers, firsts = self.table["number"][copies], self.table["first_number"][copies]
        _, earliest, story = np.unique(firsts, return_index=True, return_inverse=True)
        has_its_first = is_in(firsts, np.sort(self.column("number")[~is_copy]))
        shown = np.where(has_its_first, firsts, numbers[earliest][story])
        return copies[shown != numbers], shown[shown != numbers]

    def _searched(self, container: Any, wanted: ItemFilter) -> Self:
        try:
            search = Search(wanted.q, self.table, container, wanted.is_by_relevance)
            records = self.records[search.matches()[self.records]]
            return type(self)(self.table, records, search.ranks())
        except QueryError as error:
            why = {"why": translated(str(error))}
            raise BadFilter(_("The search is wrong ${why}.", mapping=why)) from None
        except ParseError:
            raise BadFilter(_("These words cannot be searched for. Try others.")) from None


def _results_of(collection: Any) -> Iterable[Any]:
    """Nobody chose the default limit, so it should cost no item."""
    limit = None if collection.limit == ICollection["limit"].default else collection.limit or None
    # With a custom query, a collection without criteria would list everything.
    if not collection.results(batch=False, brains=True, limit=1):
        return ()
    # plone.pgcatalog cuts any limit down to 10,000.
    unlimited = {"sort_limit": None}
    return islice(collection.results(batch=False, brains=True, custom_query=unlimited), limit)


def _other_items(container: Any) -> Columns:
    """The content that has the behavior and is not in the item index."""
    indexed = [ITEM_TYPE] if has_item_index() else []
    types = api.portal.get_tool("portal_types").objectValues()
    names = [fti.getId() for fti in types if is_fillable(fti) and fti.getId() not in indexed]
    catalog = api.portal.get_tool("portal_catalog")
    brains = catalog(**items_query(container), portal_type=names) if names else ()
    return Columns(list(map(Row.of, brains, paths_of_brains(brains))))


def _may_be_seen(table: Table, container: Any) -> np.ndarray:
    """Tell for each row whether a search in `container` would show it to the current user."""
    user = getSecurityManager().getUser()
    names = [user.getId(), *getattr(aq_base(user), "getGroups", tuple)()]
    own = {"", "Anonymous", *user.getRoles(), *(f"user:{name}" for name in names if name)}
    may = table.matching("allowedRolesAndUsers", lambda text: not own.isdisjoint(text.split("\n")))
    if not api.portal.get_tool("portal_catalog").allow_inactive(items_query(container)):
        may &= (table["effective"] <= time.time()) & (time.time() <= table["expires"])
    return may


def _ascending(uids: Iterable[str]) -> np.ndarray:
    return np.sort(np.fromiter(map(triage.number_of, uids), np.int64))


def _in_order(values: Iterable[str]) -> list[str]:
    return sorted(filter(None, set(values)), key=str.casefold)
