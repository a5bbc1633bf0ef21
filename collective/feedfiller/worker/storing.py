"""Writing the outcome of a fill on its item."""

import re
from datetime import datetime
from itertools import pairwise
from textwrap import shorten
from typing import Any

from z3c.caching.purge import Purge
from zope.event import notify

from collective.feedfiller.content import edits, rawpages
from collective.feedfiller.content.duplicates import mark_duplicate, sketch
from collective.feedfiller.content.fillable import link_of
from collective.feedfiller.content.indexers import text_of
from collective.feedfiller.content.origin import origin_of
from collective.feedfiller.errors import Refusal, Status
from collective.feedfiller.events import ItemFilledEvent, ItemNotFilledEvent
from collective.feedfiller.flaying.article import Article
from collective.feedfiller.flaying.wholebody import WholeBodyFlayer
from collective.feedfiller.interfaces import IFeedItem
from collective.feedfiller.pipeline.results import Outcome
from collective.feedfiller.worker.consuming import titled

INDEXES = ["SearchableText", "fill_status", "article_date", "modified"]
FIELD_INDEXES = {"title": ["Title", "sortable_title"], "description": ["Description"]}
TEASER_LENGTH = 250
# In scripts that have no spaces, each sign counts as a word.
_WORD = re.compile(r"[\u0e00-\u9fff]|\w+")


def why_worse(outcome: Outcome, item: Any) -> str:
    """Why a refill's article must not replace the item's, or "" if it may."""
    article = outcome.article
    if not article or item.fill_status != Status.FILLED:
        return ""
    fewer_pages = 0 < len(outcome.pages) < rawpages.count(item)
    if article.notes and (fewer_pages or article.flayer == WholeBodyFlayer.name != item.flayer):
        return outcome.reason
    # A stored page is the same page, whatever a new flayer makes of it.
    before = text_of(item)
    if not outcome.pages or _kept_share(before, article.text) > 0.5:
        return ""
    if outcome.final_url not in (item.final_url, link_of(item)):
        return "The link now redirects to a page with other text."
    return (
        "The page now has another, much shorter text."
        if 2 * len(article.text) < len(before)
        else ""
    )


def _kept_share(before: str, after: str) -> float:
    """Of the shorter text's word pairs, how many the longer has too."""
    shorter, longer = sorted(
        (set(pairwise(_WORD.findall(text))) for text in (before, after)), key=len
    )
    return len(shorter & longer) / max(len(shorter), 1)


def store_article(item: Any, article: Article, final_url: str) -> None:
    values = {"text": edits.safe_html(article.body), "author": article.author or None}
    values |= {"copyright": article.copyright or None, "license": article.license or None}
    if IFeedItem.providedBy(item):
        origin = origin_of(item)
        values["author"] = values["author"] or item.feed_author or None
        if article.title and not origin.headline:
            values["title"] = titled(origin.prefix, article.title)
        if not item.description:
            opening = article.text[: 2 * TEASER_LENGTH]
            values["description"] = shorten(opening, TEASER_LENGTH, placeholder="…")
    changed = edits.write(item, **values)

    item.flayer = article.flayer
    item.final_url = final_url or None
    item.canonical_url = article.canonical_url or None
    item.image_url = article.image or None
    item.article_language = article.language or None
    item.mining_reservation = article.mining_reservation or None
    item.published = article.published
    mark_duplicate(item, sketch(article.text))
    _set_status(item, Status.FILLED, " ".join(article.notes))
    item.notifyModified()
    more = [index for name in changed for index in FIELD_INDEXES.get(name, ())]
    item.reindexObject(idxs=INDEXES + more)
    notify(ItemFilledEvent(item, article))


def store_refusal(item: Any, refusal: Refusal, next_try: datetime | None) -> None:
    if item.fill_status == Status.FILLED:
        reason = f"The last refill failed, so the earlier article stays. {refusal}"
        _set_status(item, Status.FILLED, reason, next_try)
    else:
        hint = " The feed's link hides its target." if getattr(item, "wrapped", False) else ""
        _set_status(item, refusal.status, f"{refusal}{hint}", next_try)
        item.reindexObject(idxs=["fill_status"])
    notify(ItemNotFilledEvent(item))


def _set_status(item: Any, status: Status, reason: str, next_try: datetime | None = None) -> None:
    item.fill_status = status.value
    item.fill_reason = " ".join(reason.split()) or None
    item.next_try = next_try
    notify(Purge(item))
