"""What an item remembers of where it came from."""

from dataclasses import dataclass, field, replace
from typing import Any

from zope.annotation.interfaces import IAnnotations

KEY = "collective.feedfiller.origin"
# The version of all that the add-on stores. It is also the version of the profile.
FORMAT = 2


@dataclass(frozen=True)
class Origin:
    """An item's bookkeeping. It is stored as a dict of plain values."""

    format: int = FORMAT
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
    # Values of the Entry and of the Article, which the item's fields are made from.
    entry: dict[str, Any] = field(default_factory=dict)
    article: dict[str, Any] = field(default_factory=dict)
    # Of the flayers that raised in the last fill.
    tracebacks: tuple[str, ...] = ()
    # Its number in the folder's index of sketches, by which a copy of its story finds it.
    story_number: int | None = None
    # An editor has merged or split its story.
    folded_by_hand: bool = False
    # For each enclosure that has been dealt with, why it was not saved, or "" if it was.
    enclosures: tuple[tuple[str, str], ...] = ()
    # How many transitions its folder has applied, or None if its state is not the folder's matter.
    transitions: int | None = None
    # A person has moved, copied or renamed it.
    placed: bool = False
    # Its link now leads to a later edition.
    superseded: bool = False
    # Its page came with an import, so nothing is fetched for it until someone asks for that.
    is_from_a_file: bool = False


def origin_of(item: Any) -> Origin:
    """Return the item's bookkeeping. What was stored without a format is format 1."""
    if not (stored := IAnnotations(item).get(KEY)):
        return Origin()
    values = {"format": 1, **stored}
    values.pop("sketch", None)  # Format 1 kept hashes of the paragraphs, which nothing reads.
    return Origin(**values)


def remember(item: Any, **values: Any) -> None:
    """Change these values of the item's Origin. Nothing is written if they are the same."""
    before = origin_of(item)
    if (after := replace(before, **values)) != before:
        IAnnotations(item)[KEY] = dict(vars(after))
