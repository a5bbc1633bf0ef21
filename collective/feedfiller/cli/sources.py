"""The entries of whatever `grab` is given."""

from argparse import Namespace
from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import AsyncExitStack
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from collective.feedfiller.cli import connectors, sections
from collective.feedfiller.cli.inputs import PROCESSES, address_of, is_address, on_disk
from collective.feedfiller.cli.progress import Progress
from collective.feedfiller.errors import Refusal
from collective.feedfiller.limits import Limits
from collective.feedfiller.pipeline.pacing import Pacer
from collective.feedfiller.pipeline.results import Observer, Order, Poll
from collective.feedfiller.sources.connectors.base import Connector, Section
from collective.feedfiller.sources.connectors.sitemaps import SitemapStream
from collective.feedfiller.sources.connectors.window import Window
from collective.feedfiller.sources.entry import Entry, Feed
from collective.feedfiller.sources.feeds import WEB_PAGE, NotAFeed, read_feed_file
from collective.feedfiller.sources.files import Kind, SourceFile
from collective.feedfiller.sources.lines import search_in
from collective.feedfiller.urls import masked

if TYPE_CHECKING:
    from collective.feedfiller.pipeline import Pipeline


@dataclass
class Batch:
    """The entries that one source has given."""

    title: str
    entries: Iterable[Entry]
    # None for a stream.
    count: int | None = None


Batches = AsyncGenerator[Batch, None]


class Source:
    """The network's libraries load slowly, so they are imported only once they are needed."""

    def __init__(
        self, arguments: Namespace, limits: Limits, progress: Progress, stack: AsyncExitStack
    ) -> None:
        self.arguments, self.limits, self.progress, self.stack = arguments, limits, progress, stack
        self.window = Window(arguments.days, arguments.offset)
        # A connector's name, its sections, and those that were chosen.
        self.name = ""
        self.sections: tuple[Section, ...] = ()
        self.choice: tuple[str, ...] = ()
        # The text of the connector for a page that has no feed.
        self.proposal = ""
        self.observer = Observer()
        self._pipeline: Pipeline | None = None

    async def pipeline(self) -> "Pipeline":
        """Return the run's pipeline, which is started on first use."""
        if self._pipeline is None:
            from collective.feedfiller.cli.cache import CachingFetcher
            from collective.feedfiller.pipeline import Pipeline

            cache = self.arguments.cache
            fetcher = CachingFetcher(self.limits, cache) if cache else None
            pipeline = Pipeline(self.limits, PROCESSES, fetcher)
            self._pipeline = await self.stack.enter_async_context(pipeline)
        return self._pipeline

    def batches(self) -> Batches:
        """At least one."""
        source = self.arguments.source
        if is_address(source):
            return self._from_address(address_of(source))
        if connectors.is_class(source):
            return self._crawled(connectors.instance(source))
        return self._from_file(source)

    async def _from_address(self, address: str) -> Batches:
        from collective.feedfiller.pipeline.polling import fetched, private, read_fetched
        from collective.feedfiller.sources.connectors.opensearch import OpenSearch

        url, terms = search_in(address)
        try:
            if terms := self.arguments.search or terms:
                yield await anext(self._crawled(OpenSearch(url=url, terms=terms)))
                return
            pipeline = await self.pipeline()
            async with fetched(pipeline, url) as (response, file):
                if file.kind() is not Kind.SITEMAP:
                    try:
                        yield self._polled(await read_fetched(pipeline, response, file, url))
                    except NotAFeed as refusal:
                        if str(refusal) != WEB_PAGE:
                            raise
                        yield await self._proposed(file, url)
                    return
                async for batch in self._sitemap(file, url):
                    yield batch
        except Refusal as refusal:
            raise private(refusal, address) from None

    async def _proposed(self, file: SourceFile, url: str) -> Batch:
        """The entries of a page that has no feed, by a connector that is worked out from it."""
        self.proposal, connector = await connectors.proposed_for(await self.pipeline(), file, url)
        if self.arguments.print_connector:
            return Batch("", [])
        self.progress.warn("The page has no feed. --print-connector shows how it was read.")
        return await anext(self._crawled(connector))

    async def _from_file(self, name: str) -> Batches:
        path = on_disk(name, self.limits.stream_bytes, self.stack)
        file = SourceFile(path, self.arguments.url, limits=self.limits)
        if connectors.is_description(name, file):
            batches = self._crawled(connectors.described(name, file))
        elif file.kind() is Kind.SITEMAP:
            batches = self._sitemap(file, file.url)
        elif file.kind() is Kind.OPENSEARCH:
            from collective.feedfiller.sources.connectors.opensearch import OpenSearch

            batches = self._crawled(OpenSearch(url=file.url, terms=""), file)
        else:
            yield self._polled(Poll(read_feed_file(file)))
            return
        async for batch in batches:
            yield batch

    async def _crawled(self, connector: Connector, first: SourceFile | None = None) -> Batches:
        from collective.feedfiller.pipeline.crawling import Crawl

        arguments, self.name = self.arguments, connector.name
        connector = copy(connector)
        connector.url = arguments.url or connector.url
        if arguments.search and hasattr(connector, "terms"):
            connector.terms = arguments.search
        saved = arguments.config_file or sections.usual_file(connector.name)
        if arguments.sections is None:
            self.choice = sections.load(saved, required=bool(arguments.config_file))
        else:
            self.choice = sections.chosen(arguments.sections)
        only_sections = arguments.list_sections or arguments.save_sections
        order = Order(sections=self.choice, window=self.window, only_sections=only_sections)
        crawl = Crawl(await self.pipeline(), connector, order, self.observer)
        result = await crawl.run(first)
        self.sections = result.report.sections
        self.progress.tell(f"Pages read: {crawl.pages:,}.")
        batch = self._polled(result, Window())
        if arguments.save_sections and not result.report.failures:
            sections.save(saved, self.choice)
            self.progress.warn(f"The choice is saved in {saved}.")
        yield batch

    async def _sitemap(self, file: SourceFile, address: str) -> Batches:
        stream = SitemapStream(address, self.window)
        yield Batch("", stream.entries(file))
        pacer = Pacer(self.limits, self.limits.begun_wait_seconds)
        # The list grows as indexes are read.
        for number, url in enumerate(stream.parts):
            from collective.feedfiller.pipeline.downloads import download, with_login

            if number >= self.limits.connector_pages:
                self.progress.fail(f"Sitemaps past the limit of {number:,} were not read.")
                return
            fetcher = (await self.pipeline()).fetcher
            try:
                async with AsyncExitStack() as stack:
                    fetch = partial(download, fetcher, with_login(url, address))
                    _, part = await pacer.run(url, lambda: stack.enter_async_context(fetch()))  # noqa: B023
                    yield Batch("", self._reporting(url, stream.entries(part)))
            except Refusal as refusal:
                self.progress.fail(f"{masked(url)}: {refusal}")

    def _reporting(self, url: str, entries: Iterator[Entry]) -> Iterator[Entry]:
        try:
            yield from entries
        except Refusal as refusal:
            self.progress.fail(f"{masked(url)}: {refusal}")

    def _polled(self, result: Poll, window: Window | None = None) -> Batch:
        if result.refusal:
            raise result.refusal
        for failure in result.report.failures:
            self.progress.fail(failure)
        for remark in result.report.remarks:
            self.progress.warn(remark)
        feed, window = result.feed or Feed(), window or self.window
        entries = [entry for entry in feed.entries if window.holds(entry.published)]
        return Batch(feed.title, entries, len(entries))
