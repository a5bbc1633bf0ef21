"""`feedfiller grab`: a feed's entries, filled."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING

from collective.feedfiller.cli.batch import Turns, in_order
from collective.feedfiller.cli.inputs import (
    add_url_option,
    address_of,
    is_address,
    name_of,
    read_file,
)
from collective.feedfiller.cli.output import article_fields, json_line, write
from collective.feedfiller.errors import Refusal, Status
from collective.feedfiller.flaying.article import Article
from collective.feedfiller.flaying.page import Teaser
from collective.feedfiller.flaying.registry import registry
from collective.feedfiller.limits import LIMITS
from collective.feedfiller.pipeline.results import Outcome
from collective.feedfiller.sources.entry import Entry, Feed
from collective.feedfiller.sources.feeds import read_feed

if TYPE_CHECKING:
    from collective.feedfiller.pipeline import Pipeline


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="FEED", help="a feed's or a home page's address, a file, or - for stdin"
    )
    add_url_option(parser)
    parser.add_argument("--no-fill", action="store_true", help="fetch none of the entries' pages")


async def run(arguments: Namespace) -> int:
    if arguments.no_fill and not is_address(arguments.source):
        _list((await _read(arguments, None)).entries)
        return 0
    from collective.feedfiller.pipeline import Pipeline  # The network's libraries load slowly.

    async with Pipeline(LIMITS) as pipeline:
        entries = (await _read(arguments, pipeline)).entries
        if arguments.no_fill:
            _list(entries)
        else:
            await in_order(entries, partial(_filled, pipeline, Turns(pipeline.limits)), write)
    return 0


async def _read(arguments: Namespace, pipeline: "Pipeline | None") -> Feed:
    try:
        if pipeline and is_address(arguments.source):
            from collective.feedfiller.pipeline.polling import poll

            result = await poll(pipeline, address_of(arguments.source))
            if result.refusal:
                raise result.refusal
            return result.feed or Feed()
        return read_feed(read_file(arguments.source, LIMITS.feed_bytes), arguments.url)
    except Refusal as refusal:
        raise Refusal(f"{name_of(arguments.source)}: {refusal}") from None


def _list(entries: Iterable[Entry]) -> None:
    for entry in entries:
        write(_line(entry, None))


async def _filled(pipeline: "Pipeline", turns: Turns, entry: Entry) -> str:
    teaser = Teaser(entry.title, entry.summary)
    fill = partial(pipeline.fill, entry.link, flayers=registry, teaser=teaser, feed_body=entry.body)
    return _line(entry, await turns.take(entry.link, fill))


def _line(entry: Entry, outcome: Outcome | None) -> str:
    article = (outcome and outcome.article) or Article(body=entry.body)
    return json_line(
        {
            "id": entry.id,
            "link": entry.link,
            **article_fields(article),
            "title": entry.title or article.title,
            "published": entry.published or article.published,
            "updated": entry.updated,
            "author": article.author or entry.author,
            "authors": article.authors or [name for name in [entry.author] if name],
            "summary": entry.summary,
            "tags": entry.tags,
            "enclosures": [asdict(file) for file in entry.enclosures],
            "wrapped": entry.wrapped,
            "final_url": outcome.final_url if outcome else "",
            "fill_status": outcome.status if outcome else Status.PENDING,
            "fill_reason": outcome.reason if outcome else "",
        }
    )
