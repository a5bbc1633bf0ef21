"""A folder's feeds as the rows of a table, for the Feeds page and for REST."""

from typing import Any, NamedTuple

from collective.feedfiller.content.feeddetails import Details, details_of
from collective.feedfiller.queueing.desk import subscriptions_of
from collective.feedfiller.queueing.subscriptions import Subscription
from collective.feedfiller.urls import masked


class Row(NamedTuple):
    """What the table of feeds shows of one."""

    feed: Subscription
    details: Details
    # With its secrets masked.
    address: str

    @property
    def title(self) -> str:
        return self.details.title or self.feed.title


ORDERS = {
    "result": lambda row: (not row.feed.problem, row.details.paused),
    "title": lambda row: (row.title or row.address).casefold(),
    "group": lambda row: (not row.details.group, row.details.group.casefold()),
    "week": lambda row: -row.feed.items_of_the_week,
    "next": lambda row: row.feed.next_poll,
}


def feed_rows(folder: Any, words: str = "", sort: str = "") -> list[Row]:
    """Return the rows that have all `words`, in one of the ORDERS. A minus reverses it."""
    rows = [
        Row(feed, details_of(folder, feed.address), masked(feed.address))
        for feed in subscriptions_of(folder)
    ]

    def has_the_words(row: Row) -> bool:
        text = " ".join([row.title, row.details.group, row.address, row.feed.problem]).casefold()
        return all(word in text for word in words.casefold().split())

    found = sorted(filter(has_the_words, rows), key=ORDERS["title"])
    order = ORDERS.get(sort.removeprefix("-"), ORDERS["result"])
    return sorted(found, key=order, reverse=sort.startswith("-"))
