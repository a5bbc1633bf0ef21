"""`feedfiller import`: the articles of a list of addresses, a WARC file or a zip of saved pages."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import chain

from collective.feedfiller.cli.filling import Filler
from collective.feedfiller.cli.formats import record
from collective.feedfiller.cli.inputs import (
    PROCESSES,
    add_flayer_options,
    add_output_option,
    flayers_for,
    on_disk,
)
from collective.feedfiller.cli.output import destination
from collective.feedfiller.cli.progress import Progress
from collective.feedfiller.errors import Refusal
from collective.feedfiller.jsonlines import json_line
from collective.feedfiller.limits import LIMITS
from collective.feedfiller.pipeline.pacing import in_order
from collective.feedfiller.pipeline.results import Outcome
from collective.feedfiller.sources.entry import Entry
from collective.feedfiller.sources.imports import read_import
from collective.feedfiller.sources.imports.records import LeftOut, Listed

# How many articles may be under way, or wait behind a slow one.
_PAGES_AT_ONCE, _LINKS_AT_ONCE = 50, 1000


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add(
        "file",
        metavar="FILE",
        help="addresses as text or CSV, bookmarks, an export of wallabag or Pocket, "
        "JSON Lines, a WARC file, or a zip of saved pages; - for stdin",
    )
    add("--no-fill", action="store_true", help="print the entries without their articles")
    add_flayer_options(parser)
    add_output_option(parser)
    add("-q", "--quiet", action="store_true", help="do not report what is left out")


async def run(arguments: Namespace) -> int:
    """Print each article as a line of JSON, and return the exit status."""
    filler = Filler(flayers_for(arguments))
    counts: Counter[str] = Counter()

    def articles(path: str) -> Iterator[Listed]:
        for found in read_import(path):
            if isinstance(found, LeftOut):
                counts["left out"] += 1
                progress.warn(f"{found.place}: {found.what} {found.reason}")
            else:
                yield found

    async def fill_all(found: Iterator[Listed]) -> None:
        from collective.feedfiller.pipeline import Pipeline  # aiohttp is slow to import.

        async def filled(listed: Listed) -> tuple[Entry, Outcome]:
            return listed.entry, await filler.fill(pipeline, listed.entry, listed.pages)

        first = next(found)
        window = _PAGES_AT_ONCE if first.pages else _LINKS_AT_ONCE
        async with Pipeline(LIMITS, PROCESSES) as pipeline:
            await in_order(chain([first], found), filled, deliver, window)

    def deliver(result: tuple[Entry, Outcome | None]) -> None:
        entry, outcome = result
        with progress.aside():
            write(json_line(record(entry, outcome)))
        if outcome and outcome.refusal:
            progress.warn(f"{entry.link or entry.title}: {outcome.reason}")
        counts[outcome.status if outcome else "listed"] += 1
        progress.show("Entries", counts.total(), None)

    with ExitStack() as stack:
        progress = stack.enter_context(closing(Progress(arguments.quiet, False)))
        write = stack.enter_context(destination(arguments.output))
        try:
            found = articles(on_disk(arguments.file, LIMITS.archive_bytes, stack))
            if arguments.no_fill:
                for listed in found:
                    deliver((listed.entry, None))
            else:
                await fill_all(found)
        except Refusal as refusal:
            raise Refusal(f"{arguments.file}: {refusal}") from None
        progress.warn(" ".join(f"{name.capitalize()}: {n:,}." for name, n in counts.items()))
    return 0
