"""Trying a description on the web. A request starts it, the worker does it, others ask."""

import time
import zlib
from functools import partial
from typing import Any
from uuid import uuid4

from BTrees.OOBTree import OOBTree
from persistent.mapping import PersistentMapping
from plone import api
from zope.annotation.interfaces import IAnnotations

from collective.feedfiller.connecting.sampling import shown
from collective.feedfiller.errors import Postponed, Refusal, site_error
from collective.feedfiller.flaying.page import Page
from collective.feedfiller.pipeline import Pipeline
from collective.feedfiller.pipeline.polling import poll, private
from collective.feedfiller.pipeline.results import Order
from collective.feedfiller.queueing import requests
from collective.feedfiller.queueing.desk import current_desk
from collective.feedfiller.queueing.jobs import JobTask
from collective.feedfiller.queueing.queue import URGENT
from collective.feedfiller.queueing.tasks import Write

# With a colon, so that previews do not move with the site.
KEY = "collective.feedfiller:previews"
JOB = "connector preview"
KEPT_SECONDS = 4 * 3600
MOST_KEPT = 50


def start(*, text: str = "", address: str = "", job: str = JOB) -> str:
    """Have a connector run for a few pages, or the page at an address fetched. Returns an id."""
    previews = IAnnotations(api.portal.get()).setdefault(KEY, OOBTree())
    newest_first = sorted(previews, key=lambda id: -previews[id]["started"])
    for place, old in enumerate(newest_first, 1):
        if place >= MOST_KEPT or previews[old]["started"] < time.time() - KEPT_SECONDS:
            del previews[old]
    id = uuid4().hex
    previews[id] = PersistentMapping(started=time.time(), text=text, address=address, result=None)
    # The path is no content's, and lets previews run side by side.
    requests.queue_at(f"/@@preview/{id}", job, URGENT)
    return id


def find(id: str) -> PersistentMapping | None:
    """Return a preview, unless it has expired. Its "result" is None until the worker is done."""
    return IAnnotations(api.portal.get()).get(KEY, {}).get(id)


def page_of(id: str) -> Page | None:
    """Return the page that a preview has fetched, if it has."""
    if not (preview := find(id)) or "page" not in preview:
        return None
    content, url, content_type = preview["page"]
    return Page(zlib.decompress(content), url, content_type)


class PreviewTask(JobTask):
    """Fetches a preview's page, or runs its connector."""

    def read(self) -> None:
        self.id = self.job.path.rpartition("/")[2]
        preview = find(self.id) or {}
        self.text, self.address = preview.get("text", ""), preview.get("address", "")

    async def run(self, pipeline: Pipeline) -> list[Write]:
        if self.address:
            values = await self._fetch(pipeline)
        else:
            order = Order(description=self.text, sample=True)
            values = {"result": shown(await poll(pipeline, "connector:preview", order=order))}
        return [Write(partial(self._store, **values), self.give_up)]

    def give_up(self, error: Exception) -> None:
        self._store(result={"problem": site_error(error)})

    async def _fetch(self, pipeline: Pipeline) -> dict[str, Any]:
        accept = {"Accept": "text/html, */*;q=0.8"}
        try:
            page = await pipeline.fetcher.get(
                self.address, limit=pipeline.limits.page_bytes, headers=accept
            )
        except Postponed:
            raise
        except Refusal as refusal:
            return {"result": {"problem": str(private(refusal, self.address))}}
        content = zlib.compress(page.content, 1)
        return {"result": {}, "page": (content, page.url, page.header("Content-Type"))}

    def _store(self, **values: Any) -> None:
        current_desk().queue.remove(self.job)
        if (preview := find(self.id)) is not None:
            preview.update(values)
