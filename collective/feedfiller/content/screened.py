"""A folder's entries that wait for their article to be read, and those that it then left out.

Neither is content, so nobody sees them and no content rule hears of them.
"""

import time
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from BTrees.OOBTree import OOBTree
from zope.annotation.interfaces import IAnnotations

from collective.feedfiller.flaying.sanitizer import sanitize
from collective.feedfiller.sources.changes import Candidate
from collective.feedfiller.sources.identity import key_of, link_key
from collective.feedfiller.urls import absolute

WAITING = "collective.feedfiller.waiting"
LEFT_OUT = "collective.feedfiller.left_out"
PERIOD_SECONDS = 30 * 24 * 3600


def screening_key(candidate: Candidate) -> str:
    """Return a key that stays the same until the entry has another link, title or text."""
    entry = candidate.entry
    edition = "" if candidate.text or candidate.date_is_stamped else str(entry.published)
    return key_of(link_key(entry.link), entry.title, candidate.text, edition, entry.occasion)


def lines_key(folder: Any) -> str:
    """Return a key that changes with the folder's keep and skip lines."""
    return key_of(*(folder.keep or ()), "", *(folder.skip or ()))


def waiting_in(folder: Any) -> Mapping[str, dict[str, Any]]:
    """Return the record of each entry that waits, by its screening key."""
    return IAnnotations(folder).get(WAITING, {})


def start_waiting(folder: Any, candidate: Candidate, **values: Any) -> None:
    """Store an entry, with more `values`, until its article has been read."""
    record = {"candidate": asdict(candidate), "link": candidate.entry.link, **values}
    IAnnotations(folder).setdefault(WAITING, OOBTree())[screening_key(candidate)] = record


def stop_waiting(folder: Any, key: str) -> None:
    """Forget a waiting entry, once it has been judged."""
    del IAnnotations(folder)[WAITING][key]


def candidate_in(record: Mapping[str, Any]) -> Candidate:
    """Return a waiting entry. It may have come with an import, so it is made safe again."""
    candidate = Candidate.from_dict(record["candidate"])
    entry, link = candidate.entry, absolute(candidate.entry.link, "")
    files = tuple(file for file in entry.enclosures if absolute(file.url, ""))
    entry = replace(entry, link=link, body=sanitize(entry.body, link), enclosures=files)
    return replace(candidate, entry=entry)


def leave_out(folder: Any, key: str, reason: str) -> None:
    """Note that the folder's lines, as they are now, do not keep this entry.

    Noting it again, while a feed still lists it, keeps the note from being pruned.
    """
    notes = _notes(folder) or _start_notes(folder, earlier=OOBTree())
    if notes["recent"].get(key) != reason:
        notes["recent"][key] = reason


def why_left_out(folder: Any, key: str) -> str | None:
    """Return the reason that was noted, unless the lines have changed since."""
    notes = _notes(folder)
    return notes["recent"].get(key, notes["earlier"].get(key)) if notes else None


def prune_left_out(folder: Any) -> None:
    """Drop the notes on former lines, and those that were not made again for a whole period."""
    if not (notes := _notes(folder)):
        IAnnotations(folder).pop(LEFT_OUT, None)
    elif time.time() - notes["since"] > PERIOD_SECONDS:
        _start_notes(folder, earlier=notes["recent"])


def _notes(folder: Any) -> dict[str, Any] | None:
    """The notes are in one tree for each of two periods, so that pruning reads none of them."""
    notes = IAnnotations(folder).get(LEFT_OUT)
    return notes if notes and notes.get("lines") == lines_key(folder) else None


def _start_notes(folder: Any, earlier: OOBTree) -> dict[str, Any]:
    notes: dict[str, Any] = {"lines": lines_key(folder), "since": time.time()}
    notes |= {"recent": OOBTree(), "earlier": earlier}
    IAnnotations(folder)[LEFT_OUT] = notes
    return notes
