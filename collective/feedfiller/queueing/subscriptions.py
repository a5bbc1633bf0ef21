"""The feeds that a site polls, and how each is doing."""

import time
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from hashlib import blake2b

from BTrees.OOBTree import OOBTree
from persistent import Persistent

from collective.feedfiller.errors import PassingFault
from collective.feedfiller.limits import LIMITS
from collective.feedfiller.pipeline.results import Poll, Validators
from collective.feedfiller.sources.lines import FeedLine

DAY = 24 * 3600
# Not infinity, which PostgreSQL would store as None.
NEVER = 1e15
# A feed with nothing new is polled this much more rarely each time, up to so many intervals.
QUIET_FACTOR = 1.25
QUIETEST = 8


def moment(timestamp: float) -> datetime | None:
    """Return the time of a poll, or None if there has been none or will be none."""
    return None if not 0 < timestamp < NEVER else datetime.fromtimestamp(timestamp, UTC)


class Subscription(Persistent):
    """One line of a folder's feeds. A poll that finds nothing new writes only this."""

    prefix = ""
    title = ""
    moved_to = ""
    validators: tuple[str, ...] = ()
    polled = 0.0
    next_poll = 0.0
    # A poll that began before this time is dropped.
    cancelled = 0.0
    # Why the last poll failed, if it did.
    problem = ""
    new_items = 0
    # How many of the feed's entries were left out, for each reason that a Screen gives.
    left_out: Mapping[str, int] = {}
    # How many items it has brought on each of the last days, which are counted from 1970.
    arrivals: Mapping[int, int] = {}
    paused = False
    # How many polls in a row have failed, and have brought nothing new.
    failures = 0
    quiet_polls = 0

    def __init__(self, path: str, address: str) -> None:
        self.path = path
        self.address = address

    @property
    def source(self) -> str:
        """A name for the feed that gives away no secret in its address."""
        return blake2b(self.address.encode(), digest_size=8).hexdigest()

    @property
    def items_of_the_week(self) -> int:
        """How many items it has brought today and in the six days before."""
        return sum(self._last_days().values())

    def count_arrival(self) -> None:
        """Note that it has brought an item."""
        days, today = self._last_days(), int(time.time() // DAY)
        self.arrivals = days | {today: days.get(today, 0) + 1}

    def set_paused(self, paused: bool) -> None:
        """Stop polling it, or poll it at once and from then on."""
        if paused != self.paused:
            self.paused, self.next_poll = paused, NEVER if paused else time.time()

    def record(self, poll: Poll, new_items: int, interval: float) -> None:
        """Note how a poll has ended, and decide when the next one is."""
        self._record(poll, new_items, interval)
        if self.paused:
            self.next_poll = NEVER

    def last_seen(self) -> Validators:
        return Validators(*self.validators)

    def _last_days(self) -> dict[int, int]:
        return {day: n for day, n in self.arrivals.items() if day > time.time() // DAY - 7}

    def _record(self, poll: Poll, new_items: int, interval: float) -> None:
        self.polled, self.new_items = time.time(), new_items
        self.problem = str(poll.refusal or "")
        if poll.refusal:
            self.failures += 1
            is_gone = poll.gone and not self.moved_to
            self.next_poll = NEVER if is_gone else self.polled + self._back_off(poll, interval)
            if self.moved_to and not isinstance(poll.refusal, PassingFault):
                # The address as it was given may lead somewhere else by now.
                self.moved_to, self.validators = "", ()
            return
        self.failures = 0
        self.quiet_polls = 0 if new_items else min(self.quiet_polls + 1, 100)
        slowdown = min(QUIET_FACTOR ** max(self.quiet_polls - 1, 0), QUIETEST)
        self.next_poll = self.polled + min(interval * slowdown, max(interval, DAY))
        self.validators = tuple(vars(poll.validators).values())
        self.moved_to = poll.moved_to or self.moved_to
        self.title = poll.feed.title if poll.feed else self.title

    def _back_off(self, poll: Poll, interval: float) -> float:
        longer = min(interval * 2 ** min(self.failures - 1, 20), max(interval, DAY))
        if not isinstance(poll.refusal, PassingFault):
            return longer
        soon = LIMITS.retry_seconds[self.failures - 1 : self.failures]
        return max(min([longer, *soon]), poll.refusal.wait)


class Subscriptions(Persistent):
    """The feeds of each folder, by the folder's path."""

    def __init__(self) -> None:
        self._by_folder = OOBTree()

    def __iter__(self) -> Iterator[Subscription]:
        for subscriptions in self._by_folder.values():
            yield from subscriptions

    def folders(self) -> list[str]:
        return list(self._by_folder)

    def of(self, path: str) -> tuple[Subscription, ...]:
        return self._by_folder.get(path, ())

    def follow(self, path: str, lines: list[FeedLine]) -> None:
        """Make these the folder's feeds. One that it had already keeps its history."""
        known = {subscription.address: subscription for subscription in self.of(path)}
        prefixes = {line.address: line.prefix for line in lines}
        wanted = tuple(known.get(address) or Subscription(path, address) for address in prefixes)
        for subscription in wanted:
            if subscription.prefix != prefixes[subscription.address]:
                subscription.prefix = prefixes[subscription.address]
        if wanted != self._by_folder.get(path):
            self._by_folder[path] = wanted

    def move(self, path: str, new_path: str | None) -> None:
        subscriptions = self._by_folder.pop(path, ())
        if new_path:
            self._by_folder[new_path] = subscriptions
            for subscription in subscriptions:
                subscription.path = new_path
