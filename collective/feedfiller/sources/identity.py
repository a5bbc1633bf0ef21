"""Which entries are one story.

No single field tells: GUIDs change and are reused, links are edited and shared, titles recur. So an
entry has a key for each set of fields that is proof enough when two entries agree on it. Where the
proof falls short, a story is doubled: that can be seen and mended, and a dropped story cannot.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import time
from hashlib import blake2b
from unicodedata import normalize

from collective.feedfiller.sources.entry import Entry
from collective.feedfiller.sources.links import comparable, unwrapped

# A URI or a long number was made for one story. "1" or "item-2" may be a place in the list.
_MINTED = re.compile(r"\w:\S|\d\D*\d\D*\d")
_SITE_ROOT = re.compile(r"[^/?#]*")


def link_key(link: str) -> str:
    """The key of an entry that has the page at `link` to itself."""
    return key_of("link", comparable(unwrapped(link.strip())))


def identified(stories: Sequence[tuple[Entry, str]], address: str, home: str) -> list[Entry]:
    """The entries of one document, given with their GUIDs. Each story comes back once, keyed."""
    feed = comparable(address)
    distinct: dict[str, _Story] = {}
    headings = set()
    for entry, guid in stories:
        story = _Story(entry, guid, feed)
        if story.heading not in headings:
            headings.add(story.heading)
            distinct.setdefault(story.fingerprint, story)
    links = Counter(story.link for story in distinct.values())
    guids = Counter(story.guid for story in distinct.values())
    common_pages = {feed, comparable(home), *(link for link in links if links[link] > 1)}
    claims = [
        (story, story.keys(story.link in common_pages, guids[story.guid] > 1))
        for story in distinct.values()
    ]
    # A key that two stories claim proves nothing of either.
    claimants = Counter(key for _, keys in claims for key in keys)
    entries = []
    for story, keys in claims:
        own = (*(key for key in keys if claimants[key] == 1), story.fingerprint)
        entries.append(replace(story.entry, id=own[0], keys=own))
    return entries


class _Story:
    def __init__(self, entry: Entry, guid: str, feed: str) -> None:
        self.entry = entry
        self.feed = feed
        self.minted = bool(_MINTED.search(guid))
        self.is_uri = ":" in guid
        self.guid = comparable(guid) if guid.lower().startswith(("http:", "https:")) else guid
        self.link = entry.link and comparable(entry.link)
        self.title = entry.title.casefold()
        self.date = str(entry.published.timestamp()) if entry.published else ""
        # Many stories share a day, and few a moment.
        self.timed = bool(entry.published and entry.published.time() != time())
        files = (comparable(file.url) for file in entry.enclosures)
        content = entry.summary or ("" if self.title else entry.body)
        # A dated text is the same story in any feed, and so also after its feed has moved.
        place = self.link or ("" if self.date and entry.summary else feed)
        self.fingerprint = key_of("all", place, self.title, self.date, content, *files)
        # A story that is listed in two sections may have two teasers.
        named = self.link and self.title and self.guid and (self.timed or self.guid != self.link)
        self.heading = (self.guid, self.link, self.title, self.date) if named else self.fingerprint
        if entry.occasion:
            self.heading = self.fingerprint = key_of("occasion", self.link, entry.occasion)

    def keys(self, link_is_common: bool, guid_is_common: bool) -> list[str]:
        if self.entry.occasion:
            return []
        own_page = not link_is_common and not _SITE_ROOT.fullmatch(self.link)
        keys = [key_of("link", self.link)] if own_page else []
        if self.guid and (own_page or self.guid != self.link):
            keys += self._minted_keys() if self.minted and not guid_is_common else []
            keys += self._slot_keys()
        if self.title and self.timed:
            keys.append(key_of("headline", self.link or self.feed, self.title, self.date))
        return keys

    def _minted_keys(self) -> list[str]:
        """Even such a GUID gets reused, so one more field must agree."""
        guid = self.guid if self.is_uri else f"{self.feed} {self.guid}"
        keys = [key_of("guid, link", guid, self.link, self.date)]
        if self.title:
            keys.append(key_of("guid, title", guid, self.title))
        if self.timed:
            keys.append(key_of("guid, time", guid, self.date))
        return keys

    def _slot_keys(self) -> list[str]:
        """A GUID that may be anyone's counts in its own feed only, and with two more fields."""
        keys = []
        if self.title:
            keys.append(key_of("slot, title", self.feed, self.guid, self.title, self.date))
        if self.timed:
            keys.append(key_of("slot, link", self.feed, self.guid, self.link, self.date))
        return keys


def key_of(*parts: str) -> str:
    """Return a short hash of these texts."""
    return blake2b(
        normalize("NFC", "\0".join(parts)).encode(errors="replace"), digest_size=8
    ).hexdigest()
