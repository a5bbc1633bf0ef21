"""`feedfiller flay`: the article in each page."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from html import escape
from pathlib import Path

from collective.feedfiller.cli.batch import Turns, in_order
from collective.feedfiller.cli.inputs import (
    add_url_option,
    address_of,
    is_address,
    name_of,
    read_file,
)
from collective.feedfiller.cli.output import article_fields, complain, json_line, write
from collective.feedfiller.errors import Refusal
from collective.feedfiller.fetching.response import Response
from collective.feedfiller.flaying.article import Article
from collective.feedfiller.flaying.registry import registry
from collective.feedfiller.limits import LIMITS
from collective.feedfiller.pipeline import Pipeline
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
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=["json", *_FORMATS],
        default="json",
        help="default: json",
    )


async def run(arguments: Namespace) -> int:
    sources = [page for source in arguments.sources for page in _pages(source)]
    failures = []

    async def flay(source: str) -> tuple[str, str, Refusal | None]:
        try:
            outcome = await _outcome(pipeline, turns, source, arguments.url)
        except Refusal as refusal:
            outcome = Outcome(refusal=refusal.detached())
        return source, _shown(source, outcome, arguments.format), outcome.refusal

    def deliver(result: tuple[str, str, Refusal | None]) -> None:
        source, shown, refusal = result
        if refusal:
            failures.append(source)
            complain(f"{name_of(source)}: {refusal}")
        else:
            write(shown if arguments.format == "json" or len(sources) == 1 else f"{shown}\n")

    async with Pipeline(LIMITS, os.cpu_count()) as pipeline:
        turns = Turns(pipeline.limits, retries=False)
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


async def _outcome(pipeline: Pipeline, turns: Turns, source: str, url: str) -> Outcome:
    if is_address(source):
        link = address_of(source)
        return await turns.take(link, partial(pipeline.fill, link, flayers=registry))
    async with turns.anywhere:
        content = read_file(source, pipeline.limits.page_bytes)
        headers = (("Content-Type", _TYPES.get(Path(source).suffix.lower(), "text/html")),)
        page = Response(Secrets().out_of_link(url), 200, headers, content, datetime.now(UTC))
        return await pipeline.refill([page], flayers=registry)


def _shown(source: str, outcome: Outcome, form: str) -> str:
    if not outcome.article:
        return ""
    if form != "json":
        return _FORMATS[form](outcome.article)
    final_url = Secrets(source if is_address(source) else "").out_of_link(outcome.final_url)
    fields = article_fields(outcome.article)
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
