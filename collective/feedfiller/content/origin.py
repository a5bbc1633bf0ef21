"""What an item remembers of where it came from."""

from dataclasses import dataclass, replace
from typing import Any

from zope.annotation.interfaces import IAnnotations

KEY = "collective.feedfiller.origin"


@dataclass(frozen=True)
class Origin:
    # The link for which a fill was last queued.
    link: str | None = None
    # The identity keys of the story, as in Entry.keys.
    keys: tuple[str, ...] = ()
    # A hash of the address of the one feed that may update the item.
    feed: str = ""
    # Of the entry, to see that it has been updated.
    digest: str = ""
    # A hash of the entry's GUID.
    guid: str = ""
    prefix: str = ""
    headline: str = ""
    # Of the article's text, to see that another item is the same story.
    sketch: tuple[int, ...] = ()
    # For each enclosure that has been dealt with, why it was not saved, or "" if it was.
    enclosures: tuple[tuple[str, str], ...] = ()


def origin_of(item: Any) -> Origin:
    return Origin(**IAnnotations(item).get(KEY, {}))


def remember(item: Any, **values: Any) -> None:
    before = origin_of(item)
    if (after := replace(before, **values)) != before:
        IAnnotations(item)[KEY] = dict(vars(after))
