"""Filling one item, from the network or from its stored page."""

import time
from dataclasses import replace
from functools import partial
from posixpath import dirname
from typing import Any

from collective.feedfiller.connecting import handover
from collective.feedfiller.content import bodies, edits, rawpages
from collective.feedfiller.content.fillable import IFillable, link_of
from collective.feedfiller.content.origin import origin_of
from collective.feedfiller.content.ownership import entry_of
from collective.feedfiller.content.paths import content_at, path_of
from collective.feedfiller.errors import Postponed, Refusal, Skipped, Status
from collective.feedfiller.flaying.page import Teaser
from collective.feedfiller.pipeline import Pipeline
from collective.feedfiller.pipeline.results import Outcome
from collective.feedfiller.queueing.desk import current_desk
from collective.feedfiller.queueing.jobs import JobTask
from collective.feedfiller.queueing.queue import Kind
from collective.feedfiller.queueing.tallies import Result
from collective.feedfiller.queueing.tasks import Write
from collective.feedfiller.reasons import Reason
from collective.feedfiller.siterules.flayers import site_flayers
from collective.feedfiller.sources.changes import Candidate
from collective.feedfiller.worker.arriving import admission, admit, arrival_at
from collective.feedfiller.worker.storing import store_article, store_refusal, why_worse


class FillTask(JobTask):
    """Fetches or rereads an item's page, has it flayed, and stores the article.

    If the item is still an arrival, it is made first.
    """

    def read(self) -> None:
        item, arrival = content_at(self.job.path), arrival_at(self.job.path)
        # An arrival's job stays behind when its folder is moved or deleted.
        self.is_gone = item is None and arrival is None
        if self.is_gone:
            return
        if arrival:
            entry = Candidate.from_dict(arrival["candidate"]).entry
            self.link, self.is_superseded = entry.link, False
            self.stored = list(map(rawpages.loaded, arrival["pages"]))
            self.fetched = arrival["page"] and rawpages.loaded(arrival["page"])
        else:
            entry = entry_of(item)
            self.link = link_of(item)
            self.stored = list(rawpages.read(item)) if self.job.kind == Kind.REFILL else []
            self.fetched = handover.page_for(item, self.job)
            self.is_superseded = origin_of(item).superseded
        self.flayers = site_flayers(self.link, *(page.url for page in self.stored))
        self.teaser = Teaser(entry.title, entry.summary)
        self.feed_body, self.feed_language = entry.body, entry.language

    async def run(self, pipeline: Pipeline) -> list[Write]:
        if self.is_gone:
            return [self.finish(lambda content: None)]
        given: dict = {"flayers": self.flayers, "teaser": self.teaser, "feed_body": self.feed_body}
        if self.stored:
            outcome = await pipeline.refill(self.stored, **given)
        elif self.is_superseded:
            outcome = Outcome(
                refusal=Skipped(Reason("superseded", "Its link now leads to a later edition."))
            )
        elif self.link:
            outcome = await pipeline.fill(self.link, fetched=self.fetched, wait=self.wait, **given)
        else:
            outcome = Outcome(refusal=Skipped(Reason("no_link", "The item has no link.")))
        if isinstance(outcome.refusal, Postponed):
            raise outcome.refusal
        outcome = await pipeline.with_language(outcome, self.feed_language)
        outcome = await pipeline.with_analysis(outcome)
        pages = () if self.stored else tuple(map(rawpages.zipped, outcome.pages))
        self.stored, self.fetched = [], None
        result = replace(outcome, pages=pages), outcome.final_url
        parts = [admission(self.job.path), self.finish(partial(self.store, *result))]
        return [Write(partial(self._make_and_store, *result), self.give_up, parts)]

    def writes_after(self, error: Exception) -> list[Write]:
        return [admission(self.job.path), *super().writes_after(error)]

    def _make_and_store(self, outcome: Outcome, final_url: str) -> None:
        """In one write, so that the catalog indexes a new item only when it has its article."""
        item = admit(self.job.path) if self.job in current_desk().queue else None
        # A content rule may have moved the new item, and its job with it.
        task = self if item is None else FillTask(self.job._replace(path=path_of(item)))
        task.finish(partial(task.store, outcome, final_url)).apply()

    def store(self, outcome: Outcome, final_url: str, item: Any) -> None:
        handover.discard(item)
        if outcome.analysis:
            bodies.expect(outcome.analysis)
        article, refusal = outcome.article, outcome.refusal
        if reason := why_worse(outcome, item):
            article, refusal = None, Refusal(reason)
        if outcome.pages and (article or item.fill_status != Status.FILLED):
            rawpages.keep(item, outcome.pages)
        if refusal:
            self.refuse(refusal, item)
        elif item.wl_isLocked():
            # The open form holds the old text, and saving it would put that back.
            later = self.job._replace(kind=Kind.REFILL, host="", due=time.time(), waiting=True)
            current_desk().queue.add(later)
        elif article:
            # First, since a content rule may move or delete the item.
            self._count(Result.EDITED if edits.edited(item, "text") else Result.FILLED)
            store_article(item, article, final_url)

    def refuse(self, refusal: Refusal, item: Any) -> None:
        # Its type may have lost the behavior.
        if IFillable.providedBy(item):
            self._count(Result.SKIPPED if refusal.status == Status.SKIPPED else Result.FAILED)
            store_refusal(item, refusal, self.retry(refusal))

    def _count(self, result: Result) -> None:
        current_desk().tallies.count(dirname(self.job.path), result, is_retry=self.job.tries > 0)
