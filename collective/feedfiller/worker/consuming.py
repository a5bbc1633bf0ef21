"""Turns a feed's entries into items, and updates those items when their entries change."""

import re
from collections import Counter
from collections.abc import Callable, Container
from dataclasses import replace
from enum import Enum, auto
from functools import cache
from itertools import chain, count
from textwrap import shorten
from typing import Any

import transaction
from Acquisition import aq_base
from OFS.event import ObjectWillBeAddedEvent
from plone.dexterity.utils import createContent
from plone.i18n.normalizer.base import baseNormalize
from z3c.caching.purge import Purge
from zope.container.contained import notifyContainerModified
from zope.event import notify
from zope.lifecycleevent import ObjectAddedEvent

from collective.feedfiller.connecting.following import Following
from collective.feedfiller.content import arrivals, ownership, rawpages
from collective.feedfiller.content.arrivals import arrivals_in
from collective.feedfiller.content.item import ITEM_TYPE
from collective.feedfiller.content.itemindex import paths_where
from collective.feedfiller.content.language import language_in
from collective.feedfiller.content.ledger import Ledger, Match
from collective.feedfiller.content.origin import origin_of, remember
from collective.feedfiller.content.paths import content_at
from collective.feedfiller.content.publication import follow_folder
from collective.feedfiller.content.stories import Story, find_story
from collective.feedfiller.events import FeedItemConsumedEvent
from collective.feedfiller.fetching.response import Response
from collective.feedfiller.queueing import requests
from collective.feedfiller.queueing.desk import current_desk
from collective.feedfiller.queueing.subscriptions import Subscription
from collective.feedfiller.reasons import Reason
from collective.feedfiller.sources.changes import Candidate, text_hash, unsigned
from collective.feedfiller.sources.entry import Entry
from collective.feedfiller.sources.identity import link_key
from collective.feedfiller.tagging import tags
from collective.feedfiller.worker.retention import is_past_the_limit


class Result(Enum):
    """What became of an entry."""

    ADDED = auto()
    KNOWN = auto()
    TOO_OLD = auto()


class BeingEdited(Exception):
    """An entry has changed, but its item is locked."""

    def __str__(self) -> str:
        return Reason("item_being_edited", "Someone is editing its item.")


class Consumer:
    """Takes in the entries of one feed. `followed` returns the sources of the folder's feeds."""

    # The stored pages that an import's file has for the one entry that it takes in.
    pages: tuple[dict[str, Any], ...] = ()

    def __init__(
        self, source: str, prefix: str, feed_title: str, followed: Callable[[], Container[str]]
    ) -> None:
        self.source = source
        self.prefix = prefix
        self.feed_title = feed_title
        self._followed = cache(followed)

    def is_new(self, folder: Any, candidate: Candidate) -> bool:
        """Tell whether the entry is a story that the folder has never had."""
        return find_story(folder, candidate, self.source, self._is_followed).is_new

    def consume(self, folder: Any, candidate: Candidate) -> Result:
        """Add or update the entry's item. Raises BeingEdited if the item is locked."""
        entry = candidate.entry
        story = find_story(folder, candidate, self.source, self._is_followed)
        if story.is_new and is_past_the_limit(entry, folder.retention_days):
            return Result.TOO_OLD
        if story.is_new:
            self.add(folder, candidate, story.earlier)
            return Result.ADDED
        if (item := story.item) is not None:
            has_its_date = item.entry_date is None or entry.published in (None, item.entry_date)
            # Keys hold the date, so a feed that stamps its entries would bring new ones each time.
            if self._update(item, candidate) or has_its_date:
                Ledger(folder).enter(item, entry.keys)
        return Result.KNOWN

    def put_off(
        self, folder: Any, candidate: Candidate, feed: str, page: Response | None = None
    ) -> str:
        """Have a new story wait for its article, as an arrival. Return its id, or "" if not new."""
        entry = candidate.entry
        if not (entry.link or self.pages) or candidate.superseded:
            return ""
        is_fresh = find_story(folder, candidate, self.source, self._is_followed) == Story(True)
        if not is_fresh or is_past_the_limit(entry, folder.retention_days):
            return ""
        arrivals.add(
            folder,
            name := _free_id(folder, entry),
            candidate,
            feed=feed,
            source=self.source,
            prefix=self.prefix,
            feed_title=self.feed_title,
            page=page and rawpages.stored(rawpages.zipped(page)),
            pages=self.pages,
        )
        requests.fill_arrival(folder, name)
        return name

    def has_put_off(self, folder: Any, candidate: Candidate) -> bool:
        """Tell whether this very entry is among the folder's arrivals."""
        return not candidate.superseded and any(
            (one["source"], one["candidate"]["digest"]) == (self.source, candidate.digest)
            for one in arrivals.sharing_keys(folder, candidate).values()
        )

    def add(
        self, folder: Any, candidate: Candidate, earlier: Match | None = None, name: str = ""
    ) -> Any:
        """Make a new story's item. Return it, or None if a content rule has deleted it."""
        if not name or name in folder:
            name = _free_id(folder, candidate.entry)
        item = createContent(ITEM_TYPE, id=name, language=language_in(folder))
        remember(item, keys=candidate.entry.keys)
        remember(item, transitions=0 if folder.default_transition else None)
        self._write(item, candidate)
        tags.tag(item, folder)
        if earlier:
            _succeed(folder, item, earlier)
        # The folder hears of its new items after the poll, or each would reindex it.
        notify(ObjectWillBeAddedEvent(item, folder, name))
        folder._setObject(name, item, suppress_events=True)
        notify(ObjectAddedEvent(folder._getOb(name), folder, name))
        if (added := _wherever_it_is(item, folder)) is not None:
            follow_folder(added, folder.default_transition)
        if (added := _wherever_it_is(item, folder)) is not None:
            notify(FeedItemConsumedEvent(added, not origin_of(added).is_from_a_file))
        return _wherever_it_is(item, folder)

    def _is_followed(self, source: str) -> bool:
        return source in self._followed()

    def _update(self, item: Any, candidate: Candidate) -> bool:
        """Return whether the story itself has changed, so that its page is fetched again."""
        origin, entry = origin_of(item), candidate.entry
        if not origin.feed:
            remember(item, feed=self.source, digest=candidate.digest, guid=entry.feedfeeder_id)
            return True
        # Two feeds that tell one story in their own words must not take turns rewriting it.
        if origin.feed != self.source and self._is_followed(origin.feed):
            return False
        if candidate.superseded:
            remember(item, superseded=True)
        if origin.digest == candidate.digest:
            return False
        if item.wl_isLocked():
            raise BeingEdited
        is_news = _is_news(item, candidate)
        tags.note_removals(item, entry.tags)
        changed = self._write(item, candidate)
        if tags.tag(item) or changed:
            item.reindexObject()
            notify(Purge(item))
        if is_news or changed:
            notify(FeedItemConsumedEvent(item, needs_fetching=is_news))
        return is_news

    def _write(self, item: Any, candidate: Candidate) -> list[str]:
        entry, origin = candidate.entry, origin_of(item)
        remember(item, feed=self.source, digest=candidate.digest, guid=entry.feedfeeder_id)
        remember(item, prefix=self.prefix, superseded=origin.superseded or candidate.superseded)
        if self.pages:
            rawpages.keep_stored(item, self.pages)
            remember(item, is_from_a_file=True, link=entry.link)
        item.feed_title = self.feed_title
        item.wrapped = entry.wrapped
        item.enclosures = _enclosures(entry, [url for url, _ in origin.enclosures])
        if candidate.date_is_stamped and item.entry_date:
            entry = replace(entry, published=item.entry_date)
        return ownership.take_entry(item, entry)


def followed_with(feed: Subscription) -> set[str]:
    """Return the sources of all the feeds of this one's folder."""
    return {Following(one).source for one in current_desk().subscriptions.of(feed.path)}


def announce_new_items(folder: Any) -> None:
    """Tell Plone that the folder has new items: once in a transaction, as that reindexes it."""
    current = transaction.get()
    try:
        announced = current.data(announce_new_items)
    except KeyError:
        current.set_data(announce_new_items, announced := set())
    if (path := folder.getPhysicalPath()) not in announced:
        announced.add(path)
        notifyContainerModified(folder)
        notify(Purge(folder))


def _is_news(item: Any, candidate: Candidate) -> bool:
    then, now = ownership.entry_of(item), candidate.entry
    # A new comment moves the time of update too.
    is_only_counted = then.body != now.body
    is_updated = now.updated not in (None, now.published, then.updated)
    return (
        then.title != now.title
        or link_key(then.link) != link_key(now.link)
        or text_hash(then.body) != candidate.text
        or {unsigned(file.url) for file in now.enclosures} != set(map(unsigned, item.enclosures))
        or (is_updated and not (candidate.update_is_stamped or is_only_counted))
    )


def _succeed(folder: Any, item: Any, earlier: Match) -> None:
    """The link now stands for the later of two editions, and its page is that one's alone."""
    ledger = Ledger(folder)
    then = ledger.summary(earlier)
    is_older = bool(then.date and item.entry_date and item.entry_date < then.date)
    if not is_older:
        ledger.reassign(link_key(item.link), item)
    if (superseded := item if is_older else earlier.item) is not None:
        remember(superseded, superseded=True)


def _enclosures(entry: Entry, dealt_with: list[str]) -> tuple[str, ...]:
    """A file keeps its first address, since many feeds sign them anew for each request."""
    urls = list(dict.fromkeys(enclosure.url for enclosure in entry.enclosures))
    files, first = Counter(map(unsigned, urls)), {unsigned(url): url for url in dealt_with}
    return tuple(
        first.get(unsigned(url), url) if files[unsigned(url)] == 1 else url for url in urls
    )


def _wherever_it_is(item: Any, folder: Any) -> Any:
    """A content rule may have moved or deleted it."""
    found = folder._getOb(item.id, None)
    if aq_base(found) is item:
        return found
    return next(map(content_at, paths_where("number", item.UID(), "/", recursive=True)), None)


def _free_id(folder: Any, entry: Entry) -> str:
    words = re.findall("[a-z0-9]+", baseNormalize(entry.title[:200]).lower())
    stem = shorten(" ".join(words), 60, placeholder="").split()
    # Editions share their first key. An id that was used before would inherit that item's keys.
    numbered = (f"{entry.id[:8]}-{number}" for number in count(1))
    names = ("-".join([*stem, end]) for end in chain((key[:8] for key in entry.keys), numbered))
    free = (name for name in names if name not in folder and name not in arrivals_in(folder))
    return next(name for name in free if not Ledger(folder).has_left(name))
