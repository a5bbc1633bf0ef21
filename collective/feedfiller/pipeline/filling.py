"""The steps of filling one link: refreshes, a rewritten address, and further pages."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from collective.feedfiller.errors import Blocked, PassingFault, Postponed, Refusal, Skipped
from collective.feedfiller.fetching.bodies import read_all
from collective.feedfiller.fetching.faults import check_status
from collective.feedfiller.fetching.fetcher import CHALLENGES, Fetcher
from collective.feedfiller.fetching.response import Response
from collective.feedfiller.fetching.visit import Visit
from collective.feedfiller.flaying.documents import kind_of
from collective.feedfiller.flaying.flayer import Flayer, overrides
from collective.feedfiller.flaying.page import Teaser
from collective.feedfiller.pipeline import reading
from collective.feedfiller.pipeline.processes import Processes
from collective.feedfiller.pipeline.reading import Reading
from collective.feedfiller.pipeline.results import Outcome


class Flayers(Protocol):
    def chain(self, url: str) -> list[Flayer]: ...


@dataclass
class Filling:
    fetcher: Fetcher
    processes: Processes
    flayers: Flayers
    teaser: Teaser
    feed_body: str

    async def from_link(self, link: str) -> Outcome:
        if not (link and link.strip()):
            raise Skipped("There is no link to fetch.")
        visit = Visit(self.fetcher.limits)
        url = str(visit.address(link))
        page = None
        if not (better := await self._rewritten(url)):
            page, first = await self._arrive(url, visit, rewriting=True)
            if not (better := first.rewritten):
                return await self._whole(page, first, visit)
        try:
            return await self._from_rewritten(better, visit.sequel())
        except Postponed:
            raise
        except Refusal as refusal:
            note = f"The address that a flayer prefers failed, so the original was used: {refusal}"
        if page:
            first = await self._read(page)
        else:
            page, first = await self._arrive(url, visit)
        return await self._whole(page, first, visit, notes=[note])

    async def from_pages(self, pages: Sequence[Response]) -> Outcome:
        if not pages:
            raise Refusal("There is no stored page to fill from.")
        readings = [await self._read(page) for page in pages]
        notes = []
        if _unread(readings[-1].next_page, pages):
            notes.append(f"The article may go on after page {len(pages)}, the last one stored.")
        return await self._outcome(pages, readings, notes)

    async def _rewritten(self, url: str) -> str:
        flayers = [flayer for flayer in self.flayers.chain(url) if overrides(flayer, "rewrite_url")]
        if not flayers:
            return ""
        return await self.processes.run(reading.rewritten, url, flayers, self.teaser)

    async def _from_rewritten(self, url: str, visit: Visit) -> Outcome:
        page, first = await self._arrive(url, visit)
        first.require_text()
        outcome = await self._whole(page, first, visit)
        if outcome.refusal:
            raise outcome.refusal
        return outcome

    async def _arrive(
        self, url: str, visit: Visit, rewriting: bool = False
    ) -> tuple[Response, Reading]:
        """The page at the end of all redirects and refreshes, and what it holds."""
        read = partial(read_all, limit=self.fetcher.limits.page_bytes, screen=kind_of)
        while True:
            page = await self.fetcher.follow(url, visit, read)
            await self._check_status(page)
            found = await self._read(page, refreshing=True, rewriting=rewriting)
            if not (url := found.refresh):
                return page, found
            visit.count_redirect()

    async def _check_status(self, page: Response) -> None:
        try:
            check_status(page, self.fetcher.limits)
        except Refusal as refusal:
            if page.status in CHALLENGES and page.content and not page.header("Retry-After"):
                wall = ""
                with suppress(Refusal):
                    wall = await self.processes.run(reading.wall_of_error_page, page)
                if wall:
                    blocked = Blocked(f"{wall.removesuffix('.')} (HTTP {page.status}).")
                    blocked.http_status = refusal.http_status
                    raise blocked from None
            raise

    async def _read(
        self, page: Response, refreshing: bool = False, rewriting: bool = False
    ) -> Reading:
        """A page that came whole is kept even if it is refused, so refusals are returned."""
        try:
            flayers = self.flayers.chain(page.url)
            return await self.processes.run(
                reading.read, page, flayers, self.teaser, refreshing, rewriting
            )
        except Refusal as refusal:
            return Reading(refusal=refusal.detached())

    async def _whole(
        self, page: Response, first: Reading, visit: Visit, notes: Sequence[str] = ()
    ) -> Outcome:
        """The article that starts on `page`. Where it stops short of its end, a note says why."""
        pages, readings, ending = [page], [first], []
        limit = self.fetcher.limits.pages_per_article
        while url := _unread(readings[-1].next_page, pages):
            number = len(pages) + 1
            if number > limit:
                ending = [
                    f"The article is incomplete: it has more than the limit of {limit} pages."
                ]
                break
            try:
                page, later = await self._arrive(url, visit.sequel())
                later.require_text()
            except PassingFault as fault:
                # Not Postponed, whatever the fault: the earlier pages were asked for.
                again = PassingFault(f"Page {number} of the article failed: {fault}", fault.wait)
                again.http_status = fault.http_status
                raise again from None
            except Refusal as refusal:
                ending = [f"The article is incomplete, because page {number} failed: {refusal}"]
                break
            if any(later.article.text == earlier.article.text for earlier in readings):
                break  # The site ignores the page number, or leads back to an earlier page.
            pages.append(page)
            readings.append(later)
        return await self._outcome(pages, readings, [*notes, *ending])

    async def _outcome(
        self, pages: Sequence[Response], readings: Sequence[Reading], notes: Sequence[str]
    ) -> Outcome:
        try:
            for found in readings:
                if found.refusal:
                    raise found.refusal
            articles = [found.article for found in readings]
            article = articles[0]
            if len(articles) > 1 or notes or reading.may_beat(self.feed_body, article):
                urls = [page.url for page in pages]
                article = await self.processes.run(
                    reading.finish, articles, urls, self.feed_body, notes
                )
            replace(readings[0], article=article).require_text()
        except Refusal as refusal:
            return Outcome(refusal=refusal.detached(), pages=tuple(pages))
        return Outcome(article, pages=tuple(pages))


def _unread(url: str, pages: Sequence[Response]) -> str:
    return "" if any(url.partition("#")[0] == page.url for page in pages) else url
