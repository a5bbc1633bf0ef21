"""`feedfiller grab`: the entries of a feed, a sitemap, a search or a connector, filled."""

import asyncio
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack, aclosing, closing, nullcontext
from dataclasses import replace
from functools import partial
from math import inf
from pathlib import Path

from collective.feedfiller.cli.filling import Filler
from collective.feedfiller.cli.formats import Atom, JsonLines
from collective.feedfiller.cli.inputs import (
    add_flayer_options,
    add_output_option,
    add_url_option,
    flayers_for,
    name_of,
)
from collective.feedfiller.cli.output import destination
from collective.feedfiller.cli.progress import Progress
from collective.feedfiller.cli.sources import Batch, Source
from collective.feedfiller.cli.xmltv import Xmltv
from collective.feedfiller.errors import Refusal
from collective.feedfiller.limits import LIMITS
from collective.feedfiller.pipeline.detailpages import DetailPages
from collective.feedfiller.pipeline.pacing import in_order
from collective.feedfiller.pipeline.results import Outcome
from collective.feedfiller.sources.connectors.window import read_days, read_offset
from collective.feedfiller.sources.entry import Entry

_FORMATS = {"jsonl": JsonLines, "atom": Atom, "xmltv": Xmltv}
# How many articles may wait for a crawl to end.
_MOST_EARLY = 1000


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add(
        "source",
        metavar="FEED|CONNECTOR",
        help="the address or file of a feed, a sitemap or a search engine; a home page; "
        "a connector's TOML file or MODULE:CLASS; or - for stdin",
    )
    add_url_option(parser)
    add("--search", default="", metavar="WORDS", help="what to ask an OpenSearch engine for")
    add("--days", type=_checked(read_days), metavar="N", help="how many days to grab")
    add("--offset", type=_checked(read_offset), metavar="N", help="the first day; 0 is today")
    add("--sections", metavar="A,B", help="the connector's sections to follow, or: all")
    add("--list-sections", action="store_true", help="print the connector's sections, and stop")
    add("--save-sections", action="store_true", help="keep --sections for later runs, and stop")
    add("--config-file", type=Path, metavar="FILE", help="where the choice of sections is kept")
    add(
        "--print-connector", action="store_true", help="print one for a page with no feed, and stop"
    )
    add("--no-fill", action="store_true", help="do not fill the entries with their articles")
    add_flayer_options(parser)
    add("--cache", type=Path, metavar="DIR", help="keep pages here, and do not fetch them again")
    add("--format", type=str.lower, choices=_FORMATS, default="jsonl", help="default: jsonl")
    add_output_option(parser)
    loudness = parser.add_mutually_exclusive_group().add_argument
    loudness("-q", "--quiet", action="store_true", help="report nothing but failures")
    loudness("-v", "--verbose", action="store_true", help="report each entry")


async def run(arguments: Namespace) -> int:
    """Print the source's entries, and return the exit status."""
    # A site must bound what one source adds to it, and how long it takes. Here the user decides.
    limits = replace(LIMITS, connector_seconds=inf, connector_entries=LIMITS.grabbed_entries)
    async with AsyncExitStack() as stack:
        progress = stack.enter_context(closing(Progress(arguments.quiet, arguments.verbose)))
        write = stack.enter_context(destination(arguments.output))
        grab = _Grab(Source(arguments, limits, progress, stack), write)
        try:
            await grab.run()
        except Refusal as refusal:
            raise Refusal(f"{name_of(arguments.source)}: {refusal}") from None
    return int(progress.failed)


class _Grab(DetailPages):
    def __init__(self, source: Source, write: Callable[[str], None]) -> None:
        super().__init__()
        self.source, self.write = source, write
        self.arguments, self.progress = source.arguments, source.progress
        self.format = _FORMATS[self.arguments.format]()
        self.statuses: Counter[str] = Counter()
        self.fills = self.format.fills and not self.arguments.no_fill
        self.filler = Filler(flayers_for(self.arguments))
        self.early: dict[str, asyncio.Task[tuple[Entry, Outcome]]] = {}
        source.observer = self

    def pages(self, done: int, known: int) -> None:
        self.progress.show("Pages", done, known)

    def detailed(self, entry: Entry) -> None:
        """Flay its page while the crawl waits for others."""
        if self.fills and len(self.early) < _MOST_EARLY:
            self.early[entry.id] = task = asyncio.create_task(self._filled(entry))
            self.source.stack.callback(task.cancel)

    async def run(self) -> None:
        async with aclosing(self.source.batches()) as batches:
            first = await anext(batches)
            if self.arguments.print_connector:
                if not self.source.proposal:
                    raise Refusal("It needs no connector. Give a web page that names no feed.")
                self._print(self.source.proposal.splitlines())
                return
            only_sections = self.arguments.list_sections or self.arguments.save_sections
            if (only_sections or self.arguments.sections) and not self.source.sections:
                raise Refusal("It has no sections.")
            if self.arguments.list_sections:
                self._print(f"{one.id}\t{one.title}" for one in self.source.sections)
            if only_sections:
                return
            name = self.source.name or name_of(self.arguments.source)
            self._print(self.format.start(first.title, name))
            await self._take(first)
            async for batch in batches:
                await self._take(batch)
        self._print(self.format.end())
        for remark in self.format.remarks:
            self.progress.warn(remark)
        counts = "".join(f" {status.capitalize()}: {n:,}." for status, n in self.statuses.items())
        self.progress.tell(f"Entries: {self.statuses.total():,}.{counts * self.fills}")

    async def _take(self, batch: Batch) -> None:
        deliver = partial(self._deliver, batch.count)
        if self.fills:
            await self.source.pipeline()  # Once, before the entries ask for it side by side.
            await in_order(batch.entries, self._filling, deliver)
        else:
            for entry in batch.entries:
                deliver((entry, None))

    def _filling(self, entry: Entry) -> Awaitable[tuple[Entry, Outcome]]:
        return self.early.pop(entry.id, None) or self._filled(entry)

    async def _filled(self, entry: Entry) -> tuple[Entry, Outcome]:
        pipeline = await self.source.pipeline()
        return entry, await self.filler.fill(pipeline, entry, fetched=self.page_at(entry.link))

    def _deliver(self, total: int | None, result: tuple[Entry, Outcome | None]) -> None:
        entry, outcome = result
        self._print(self.format.entry(entry, outcome))
        self.statuses[status := outcome.status if outcome else "listed"] += 1
        self.progress.tell(f"{status}: {entry.link} {outcome.reason if outcome else ''}")
        self.progress.show("Entries", self.statuses.total(), total)

    def _print(self, lines: Iterable[str]) -> None:
        shares_terminal = not self.arguments.output and sys.stdout.isatty()
        for line in lines:
            with self.progress.aside() if shares_terminal else nullcontext():
                self.write(line)


def _checked(read: Callable[[str], int]) -> Callable[[str], int]:
    def checked(text: str) -> int:
        try:
            return read(text)
        except ValueError as error:
            raise ArgumentTypeError(str(error)) from None

    return checked
