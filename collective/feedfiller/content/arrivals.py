"""A folder's new entries that wait a moment for their page, so that each item is written once.

An arrival has its item's id already. The folder's ledger knows it by that id, and its fill is
queued at that path. `worker/arriving.py` makes the item.
"""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from BTrees.OOBTree import OOBTree
from persistent.mapping import PersistentMapping
from zope.annotation.interfaces import IAnnotations

from collective.feedfiller.content.ledger import Ledger
from collective.feedfiller.content.screened import candidate_in
from collective.feedfiller.sources.changes import Candidate

KEY = "collective.feedfiller.arrivals"
Arrival = Mapping[str, Any]
# The `feed` of an arrival that an import has brought.
IMPORTED = "import"


def arrivals_in(folder: Any) -> Mapping[str, Arrival]:
    """Return the folder's arrivals by id. For None or for other content, there are none."""
    return IAnnotations(folder, {}).get(KEY, {})


def add(folder: Any, name: str, candidate: Candidate, **values: Any) -> None:
    """Store an entry, with more `values`, until it becomes the item `name`."""
    # An object of its own, or each change to the tree would write its neighbours again.
    arrival = PersistentMapping(candidate=asdict(candidate), link=candidate.entry.link, **values)
    IAnnotations(folder).setdefault(KEY, OOBTree())[name] = arrival
    Ledger(folder).reserve(name, candidate.entry.keys)


def take(folder: Any, name: str) -> Arrival | None:
    """Remove an arrival and return it, or None if there is none of that id."""
    if (arrival := IAnnotations(folder, {}).get(KEY, {}).pop(name, None)) is None:
        return None
    values = dict(arrival)
    arrival._p_deactivate()  # Or thousands of dead arrivals would fill the database's cache.
    return values


def discard(folder: Any, name: str) -> None:
    """Remove an arrival as if it had never come, so that a feed may bring its story again."""
    if arrival := take(folder, name):
        Ledger(folder).release(name, arrival["candidate"]["entry"]["keys"])


def make_safe(folder: Any) -> None:
    """Sanitize the folder's arrivals again, after they have come with an import."""
    for name, arrival in list(arrivals_in(folder).items()):
        values = {key: arrival[key] for key in arrival if key not in ("candidate", "link")}
        add(folder, name, candidate_in(arrival), **values)


def sharing_keys(folder: Any, candidate: Candidate) -> dict[str, Arrival]:
    """Return the arrivals that may be the same story as this entry."""
    arrivals = arrivals_in(folder)
    names = Ledger(folder).names(candidate.entry.keys) if arrivals else ()
    return {name: arrivals[name] for name in names if name in arrivals}
