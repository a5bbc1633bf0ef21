"""The task for each kind of job in the queue."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from posixpath import join
from typing import Any

from collective.feedfiller.content import rawpages
from collective.feedfiller.content.fillable import IFillable, link_of
from collective.feedfiller.content.origin import origin_of, remember
from collective.feedfiller.errors import PassingFault, Postponed, Refusal, Skipped, Status
from collective.feedfiller.fetching.response import Response
from collective.feedfiller.filling import requests
from collective.feedfiller.filling.desk import content_at, current_desk
from collective.feedfiller.filling.enclosures import save_enclosure
from collective.feedfiller.filling.flayers import site_flayers
from collective.feedfiller.filling.queue import Job, Kind
from collective.feedfiller.filling.storing import is_worse, store_article, store_refusal
from collective.feedfiller.filling.tasks.base import Task, Write
from collective.feedfiller.flaying.page import Teaser
from collective.feedfiller.interfaces import IFeedItem
from collective.feedfiller.limits import LIMITS
from collective.feedfiller.pipeline import Pipeline
from collective.feedfiller.pipeline.results import Outcome

# How long a finished fill waits for an editor to leave the item's form.
LOCKED_SECONDS = 10


class JobTask(Task):
    def __init__(self, job: Job) -> None:
        self.job = job
        self.key, self.lane, self.host = job.key, job.lane, job.host

    def finish(self, step: Callable[[Any], object]) -> Write:
        """The write that ends the job with `step`, unless it was moved or replaced meanwhile."""
        return Write(partial(self._finish, step), self.give_up)

    def give_up(self, error: Exception) -> None:
        self._finish(
            partial(self.refuse, PassingFault(f"The site met an error: {error!r}."))
        )

    def refuse(self, refusal: Refusal, content: Any) -> None:
        self.retry(refusal)

    def retry(self, refusal: Refusal) -> datetime | None:
        """Queue the job again, if that is worth it, and say for when."""
        if not isinstance(refusal, PassingFault) or self.job.tries >= len(LIMITS.retry_seconds):
            return None
        due = time.time() + max(LIMITS.retry_seconds[self.job.tries], refusal.wait)
        current_desk().queue.add(self.job._replace(due=due, tries=self.job.tries + 1, waiting=True))
        return datetime.fromtimestamp(due, UTC)

    def _finish(self, step: Callable[[Any], object]) -> None:
        queue = current_desk().queue
        if self.job in queue:
            queue.remove(self.job)
            if (content := content_at(self.job.path)) is not None:
                step(content)


class FillTask(JobTask):
    def read(self) -> None:
        item = content_at(self.job.path)
        self.link = link_of(item)
        self.stored = list(rawpages.read(item)) if self.job.kind == Kind.REFILL else []
        self.flayers = site_flayers()
        self.teaser = Teaser(origin_of(item).headline, item.description or "")
        self.feed_body = item.feed_text.raw if IFeedItem.providedBy(item) and item.feed_text else ""

    async def run(self, pipeline: Pipeline) -> list[Write]:
        given: dict = {"flayers": self.flayers, "teaser": self.teaser, "feed_body": self.feed_body}
        if self.stored:
            outcome = await pipeline.refill(self.stored, **given)
        elif self.link:
            outcome = await pipeline.fill(self.link, **given)
        else:
            outcome = Outcome(refusal=Skipped("The item has no link."))
        if isinstance(outcome.refusal, Postponed):
            self.postponed = outcome.refusal.wait
            return []
        fetched = () if self.stored else outcome.pages
        pages = [await asyncio.to_thread(rawpages.zipped, page) for page in fetched]
        self.stored = []
        store = partial(self.store, replace(outcome, pages=tuple(pages)), outcome.final_url)
        return [self.finish(store)]

    def store(self, outcome: Outcome, final_url: str, item: Any) -> None:
        article, refusal = outcome.article, outcome.refusal
        if article and is_worse(article, item):
            article, refusal = None, Refusal("No flayer finds an article in the page.")
        if outcome.pages and (article or item.fill_status != Status.FILLED):
            rawpages.keep(item, outcome.pages)
        if refusal:
            self.refuse(refusal, item)
        elif item.wl_isLocked():
            # The open form holds the old text, and saving it would put that back.
            due = time.time() + LOCKED_SECONDS
            current_desk().queue.add(self.job._replace(kind=Kind.REFILL, due=due, waiting=True))
        elif article:
            store_article(item, article, final_url)

    def refuse(self, refusal: Refusal, item: Any) -> None:
        # Its type may have lost the behavior.
        if IFillable.providedBy(item):
            store_refusal(item, refusal, self.retry(refusal))


class EnclosureTask(JobTask):
    """Saves one enclosure, and queues the next."""

    url = ""

    def read(self) -> None:
        item = content_at(self.job.path)
        self.url = next(iter(requests.missing_enclosures(item)), "")

    async def run(self, pipeline: Pipeline) -> list[Write]:
        try:
            download = await pipeline.fetcher.get(self.url, limit=LIMITS.enclosure_bytes)
        except Postponed as refusal:
            self.postponed = refusal.wait
            return []
        except Refusal as refusal:
            return [self.finish(partial(self.refuse, refusal))]
        return [self.finish(partial(self.store, download))]

    def store(self, download: Response, item: Any) -> None:
        save_enclosure(item, download)
        self._go_on(item, problem="")

    def refuse(self, refusal: Refusal, item: Any) -> None:
        if not self.retry(refusal):
            self._go_on(item, problem=str(refusal))

    def _go_on(self, item: Any, problem: str) -> None:
        remember(item, enclosures=(*origin_of(item).enclosures, (self.url, problem)))
        requests.fetch_enclosures(item)


class FolderTask(JobTask):
    """Queues each item of a folder, which would take a request too long."""

    def read(self) -> None:
        self.names = list(content_at(self.job.path).objectIds())

    async def run(self, pipeline: Pipeline) -> list[Write]:
        writes = [Write(partial(self.queue, name), lambda error: None) for name in self.names]
        return [*writes, self.finish(lambda folder: None)]

    def queue(self, name: str) -> None:
        item = content_at(join(self.job.path, name))
        if not IFillable.providedBy(item):
            return
        if self.job.kind == Kind.FILL_ALL:
            requests.fill(item)
        elif rawpages.has_pages(item):
            requests.refill(item)


def task_for(job: Job) -> JobTask:
    if job.kind in (Kind.FILL, Kind.REFILL):
        return FillTask(job)
    return EnclosureTask(job) if job.kind == Kind.ENCLOSURES else FolderTask(job)
