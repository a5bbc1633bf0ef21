"""`feedfiller flay`: the article in each page."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from functools import partial
from html import escape
from pathlib import Path

from collective.feedfiller.cli.batch import Turns, in_order
from collective.feedfiller.cli.inputs import (
    add_rules_option,
    add_url_option,
    address_of,
    flayers_with,
    is_address,
    name_of,
    read_file,
)
from collective.feedfiller.cli.output import article_fields, complain, json_line, write
from collective.feedfiller.errors import Refusal
from collective.feedfiller.fetching.response import Response
from collective.feedfiller.flaying.article import Article
from collective.feedfiller.flaying.page import Teaser
from collective.feedfiller.flaying.registry import FlayerRegistry
from collective.feedfiller.limits import LIMITS
from collective.feedfiller.pipeline.processes import Processes
from collective.feedfiller.pipeline.reading import Purpose, read
from collective.feedfiller.pipeline.results import Outcome
from collective.feedfiller.sources.privacy import Secrets

_TYPES = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), "text/html"),
    ".pdf": "application/pdf",
    ".txt": "text/plain",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sources", nargs="+", metavar="FILE|URL", help="pages, folders of pages, or - for stdin"
    )
    add_url_option(parser)
    add_rules_option(parser)
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=["json", *_FORMATS],
        default="json",
        help="default: json",
    )


async def run(arguments: Namespace) -> int:
    sources = [page for source in arguments.sources for page in _pages(source)]
    turns = Turns(LIMITS, retries=False)
    flayers = flayers_with(arguments.rules)
    failures = []

    async def flay(source: str) -> tuple[str, str | Refusal]:
        try:
            if is_address(source):
                link = address_of(source)
                outcome = await turns.take(link, partial(pipeline.fill, link, flayers=flayers))
            else:
                async with turns.anywhere:
                    outcome = await _from_file(processes, source, arguments.url, flayers)
        except Refusal as refusal:
            return source, refusal.detached()
        return source, outcome.refusal or _shown(source, outcome, arguments.format)

    def deliver(result: tuple[str, str | Refusal]) -> None:
        source, shown = result
        if isinstance(shown, Refusal):
            failures.append(source)
            complain(f"{name_of(source)}: {shown}")
        else:
            write(shown if arguments.format == "json" or len(sources) == 1 else f"{shown}\n")

    async with AsyncExitStack() as stack:
        if any(map(is_address, sources)):
            from collective.feedfiller.pipeline import Pipeline  # aiohttp is slow to import.

            pipeline = await stack.enter_async_context(Pipeline(LIMITS, os.cpu_count()))
            processes = pipeline.processes
        else:
            processes = await stack.enter_async_context(Processes(LIMITS, os.cpu_count()))
        await in_order(sources, flay, deliver)
    return int(bool(failures))


def _pages(source: str) -> Iterator[str]:
    if is_address(source) or not os.path.isdir(source):  # noqa: PTH112 - Path's can raise.
        yield source
        return
    files = sorted(path for path in Path(source).rglob("*") if path.suffix.lower() in _TYPES)
    if not files:
        raise Refusal(f"{source}: The folder has no file that ends in {', '.join(_TYPES)}.")
    yield from map(str, files)


async def _from_file(processes: Processes, name: str, url: str, flayers: FlayerRegistry) -> Outcome:
    content = read_file(name, LIMITS.page_bytes)
    headers = (("Content-Type", _TYPES.get(Path(name).suffix.lower(), "text/html")),)
    page = Response(Secrets().out_of_link(url), 200, headers, content, datetime.now(UTC))
    found = await processes.run(read, page, flayers.chain(url), Teaser(), Purpose.STORED)
    found.require_text()
    return Outcome(found.article, pages=(page,))


def _shown(source: str, outcome: Outcome, form: str) -> str:
    article = outcome.article or Article()
    if form != "json":
        return _FORMATS[form](article)
    final_url = Secrets(source if is_address(source) else "").out_of_link(outcome.final_url)
    fields = article_fields(article)
    return json_line(
        {"source": name_of(source), "final_url": final_url, **fields, "notes": outcome.reason}
    )


def _markdown(article: Article) -> str:
    from markdownify import markdownify  # Slow to import.

    heading = f"<h1>{escape(article.title)}</h1>" if article.title else ""
    # Without `escape_misc`, a page's "<script>" in plain words would become markup.
    return markdownify(heading + article.body, heading_style="atx", escape_misc=True).strip()


_FORMATS: dict[str, Callable[[Article], str]] = {
    "html": lambda article: article.body,
    "text": lambda article: article.text,
    "markdown": _markdown,
}
