"""Turning a feed's entries into items."""

import re
from collections import Counter
from collections.abc import Callable, Container
from datetime import UTC
from functools import cache
from hashlib import blake2b
from itertools import count
from operator import ne
from textwrap import shorten
from typing import Any

from Acquisition import aq_base
from OFS.event import ObjectWillBeAddedEvent
from plone import api
from plone.dexterity.utils import createContent
from plone.i18n.normalizer.base import baseNormalize
from zope.event import notify
from zope.lifecycleevent import ObjectAddedEvent

from collective.feedfiller.content import edits
from collective.feedfiller.content.indexers import article_date_of
from collective.feedfiller.content.item import ITEM_TYPE
from collective.feedfiller.content.ledger import Ledger, Match
from collective.feedfiller.content.origin import origin_of, remember
from collective.feedfiller.events import FeedItemConsumedEvent
from collective.feedfiller.flaying.text import plain_text
from collective.feedfiller.interfaces import IFeedItem
from collective.feedfiller.sources.entry import Entry
from collective.feedfiller.sources.identity import link_key

# Plone's edit form refuses longer ones.
TITLE_LENGTH = 1000


class BeingEdited(Exception):
    def __str__(self) -> str:
        return "Someone is editing its item."


class Consumer:
    """Takes in the entries of one feed."""

    def __init__(
        self, source: str, prefix: str, feed_title: str, listed: Callable[[], Container[str]]
    ) -> None:
        self.source = source
        self.prefix = prefix
        self.feed_title = feed_title
        # Gives the sources of all the folder's feeds.
        self.listed = cache(listed)

    def consume(self, folder: Any, entry: Entry, digest: str) -> bool:
        """Add or update the entry's item. True if it is new."""
        ledger = Ledger(folder)
        match = ledger.match(entry.keys)
        item = match.item if match else _imported_item(folder, entry)
        if self._shares_only_a_page(match, entry) if match else item is None:
            self._add(folder, entry, digest)
            return True
        if item is not None:
            remember(item, keys=tuple(dict.fromkeys(origin_of(item).keys + entry.keys)))
            ledger.enter(item, entry.keys)
            self._update(item, entry, digest)
        return False

    def _shares_only_a_page(self, match: Match, entry: Entry) -> bool:
        """As in a feed that lists one notice at a time, and links each to the notice board."""
        feed, *then = match.stamp
        now = (entry.feedfeeder_id, entry.title, entry.published)
        return feed == self.source and match.shared_keys == 1 and all(map(ne, then, now))

    def _add(self, folder: Any, entry: Entry, digest: str) -> None:
        name = _free_id(folder, entry)
        item = createContent(ITEM_TYPE, id=name)
        remember(item, keys=entry.keys, feed=self.source, digest=digest)
        self._write(item, entry)
        # The folder hears of its new items after the poll, or each would reindex it.
        notify(ObjectWillBeAddedEvent(item, folder, name))
        folder._setObject(name, item, suppress_events=True)
        notify(ObjectAddedEvent(folder._getOb(name), folder, name))
        if (added := _wherever_it_is(item, folder)) is not None:
            _apply_transition(added, folder.default_transition)
        if (added := _wherever_it_is(item, folder)) is not None:
            notify(FeedItemConsumedEvent(added))

    def _update(self, item: Any, entry: Entry, digest: str) -> None:
        origin = origin_of(item)
        if not origin.feed:
            remember(item, feed=self.source, digest=digest, guid=entry.feedfeeder_id)
        # Two feeds that tell one story in their own words must not take turns rewriting it.
        elif origin.digest != digest and (
            origin.feed == self.source or origin.feed not in self.listed()
        ):
            if item.wl_isLocked():
                raise BeingEdited
            remember(item, feed=self.source, digest=digest)
            self._write(item, entry)
            item.reindexObject()
            notify(FeedItemConsumedEvent(item))

    def _write(self, item: Any, entry: Entry) -> None:
        remember(item, guid=entry.feedfeeder_id, prefix=self.prefix, headline=entry.title)
        item.feed_title = self.feed_title
        item.feed_author = entry.author
        item.feed_text = edits.safe_html(entry.body)
        item.entry_date = entry.published or item.entry_date
        item.entry_updated = entry.updated
        item.wrapped = entry.wrapped
        item.enclosures = _enclosures(entry, [url for url, _ in origin_of(item).enclosures])
        stand_in = shorten(entry.summary, 80, placeholder="…") or entry.link
        values: dict[str, Any] = {
            "title": titled(self.prefix, entry.title or stand_in),
            "description": entry.summary,
            "link": entry.link or None,
            "subject": entry.tags,
            "effective_date": article_date_of(item),
        }
        if not item.flayer:
            values |= {"text": item.feed_text, "author": entry.author or None}
        edits.write(item, **values)


def titled(prefix: str, headline: str) -> str:
    return f"{prefix.strip()} {headline}".strip()[:TITLE_LENGTH]


def digests(entries: tuple[Entry, ...]) -> list[str]:
    """For each entry, what differs once it has been updated."""
    # Some feeds stamp every entry with the time of the request.
    stamped = len(entries) > 2 and len({entry.updated for entry in entries}) == 1

    def digest(entry: Entry) -> str:
        updated = None if stamped or entry.updated == entry.published else entry.updated
        told = (entry.title, entry.summary, plain_text(entry.body), entry.author, entry.tags)
        links = [entry.link and link_key(entry.link), *(_unsigned(e.url) for e in entry.enclosures)]
        state = repr((told, links, updated and updated.astimezone(UTC).isoformat()))
        return blake2b(state.encode(), digest_size=8).hexdigest()

    return [digest(entry) for entry in entries]


def _enclosures(entry: Entry, dealt_with: list[str]) -> tuple[str, ...]:
    """A file keeps its first address, since many feeds sign them anew for each request."""
    urls = list(dict.fromkeys(enclosure.url for enclosure in entry.enclosures))
    files, first = Counter(map(_unsigned, urls)), {_unsigned(url): url for url in dealt_with}
    return tuple(
        first.get(_unsigned(url), url) if files[_unsigned(url)] == 1 else url for url in urls
    )


def _unsigned(url: str) -> str:
    return url.partition("?")[0]


def _wherever_it_is(item: Any, folder: Any) -> Any:
    """A content rule may have moved or deleted it."""
    found = folder._getOb(item.id, None)
    return found if aq_base(found) is item else api.content.get(UID=item.UID())


def _apply_transition(item: Any, transition: str | None) -> None:
    """A workflow that has lost the transition must not cost the item."""
    tool = api.portal.get_tool("portal_workflow")
    if transition and any(
        w.isActionSupported(item, transition) for w in tool.getWorkflowsFor(item)
    ):
        tool.doActionFor(item, transition)


def _imported_item(folder: Any, entry: Entry) -> Any:
    """The entry's item from FeedFeeder, if its link has changed since. Old ids can collide."""
    item = folder._getOb(entry.feedfeeder_id, None)
    if IFeedItem.providedBy(item) and not origin_of(item).feed:
        same_title = item.title.endswith(entry.title) if entry.title else not item.link
        return item if same_title else None
    return None


def _free_id(folder: Any, entry: Entry) -> str:
    words = re.findall("[a-z0-9]+", baseNormalize(entry.title[:200]).lower())
    stem = "-".join([*shorten(" ".join(words), 60, placeholder="").split(), entry.id[:8]])
    names = (f"{stem}-{number}" if number else stem for number in count())
    return next(name for name in names if name not in folder)
