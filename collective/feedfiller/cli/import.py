"""`feedfiller import`: the articles of a list of addresses, a WARC file or a zip of saved pages."""

import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from collective.feedfiller.cli.formats import record
from collective.feedfiller.cli.inputs import add_flayer_options, flayers_for, on_disk
from collective.feedfiller.cli.output import destination
from collective.feedfiller.cli.progress import Progress
from collective.feedfiller.errors import Refusal
from collective.feedfiller.flaying.page import Teaser
from collective.feedfiller.jsonlines import json_line
from collective.feedfiller.limits import LIMITS, PATIENT
from collective.feedfiller.pipeline import Pipeline
from collective.feedfiller.pipeline.pacing import Pacer, in_order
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
        "a WARC file, or a zip of saved pages; - for stdin",
    )
    add("--no-fill", action="store_true", help="print the entries without their articles")
    add_flayer_options(parser)
    add("-o", "--output", type=Path, metavar="FILE", help="default: standard output")
    add("-q", "--quiet", action="store_true", help="do not report what is left out")


async def run(arguments: Namespace) -> int:
    """Print each article as a line of JSON, and return the exit status."""
    flayers, pacer = flayers_for(arguments), Pacer(LIMITS, PATIENT.host_wait_seconds)
    counts: Counter[str] = Counter()

    def articles(path: str) -> Iterator[Listed]:
        for found in read_import(path):
            if isinstance(found, LeftOut):
                counts["left out"] += 1
                progress.warn(f"{found.place}: {found.what} {found.reason}")
            else:
                yield found

    async def filled(listed: Listed) -> tuple[Entry, Outcome | None]:
        entry = listed.entry
        if arguments.no_fill:
            return entry, None
        teaser = Teaser(entry.title, entry.summary)
        given: dict = {"flayers": flayers, "teaser": teaser, "feed_body": entry.body}
        if listed.pages:
            outcome = await pipeline.refill(listed.pages, **given)
        else:
            fill = partial(pipeline.fill, entry.link, **given)
            outcome = await pacer.fill(entry.link, fill, LIMITS.retry_seconds)
        outcome = await pipeline.with_language(outcome, entry.language)
        return entry, replace(outcome, pages=tuple(replace(p, content=b"") for p in outcome.pages))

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
            async with Pipeline(LIMITS, max(2, os.cpu_count() or 1)) as pipeline:
                found = articles(on_disk(arguments.file, LIMITS.archive_bytes, stack))
                first = next(found)
                window = _PAGES_AT_ONCE if first.pages else _LINKS_AT_ONCE
                await in_order(chain([first], found), filled, deliver, window)
        except Refusal as refusal:
            raise Refusal(f"{arguments.file}: {refusal}") from None
        progress.warn(" ".join(f"{name.capitalize()}: {n:,}." for name, n in counts.items()))
    return 0
