"""What the builder shows of a description. It runs in a subprocess, and imports no Plone."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from collective.feedfiller.definitions import Mistake, parse_toml
from collective.feedfiller.definitionstore import picker
from collective.feedfiller.errors import Refusal
from collective.feedfiller.flaying.page import Page
from collective.feedfiller.pipeline.results import Poll, Report
from collective.feedfiller.selectors import Document, SelectorError, selector
from collective.feedfiller.sources.connectors.described import Described
from collective.feedfiller.sources.connectors.description import read_connector
from collective.feedfiller.sources.connectors.reading import harvest
from collective.feedfiller.sources.connectors.records import as_lines, distinct, readable
from collective.feedfiller.sources.connectors.templates import filled
from collective.feedfiller.sources.connectors.vocabulary import checked_address
from collective.feedfiller.sources.drafts import Listing, finish
from collective.feedfiller.sources.entry import Entry
from collective.feedfiller.sources.files import SourceFile

MOST_SHOWN = 30


def shown(result: Poll) -> dict[str, Any]:
    entries, report = result.feed.entries if result.feed else (), result.report
    return {
        "problem": str(result.refusal or ""),
        "remarks": [] if result.refusal else [*report.remarks, *report.failures[:5]],
        "count": report.entries,
        "sections": [{"id": one.id, "title": one.title} for one in report.sections],
        "entries": [
            {
                "link": entry.link,
                "title": entry.title,
                "summary": entry.summary,
                "author": entry.author,
                "published": entry.published and entry.published.isoformat(),
                "tags": list(entry.tags),
                "fields": entry.fields,
                "lines": as_lines(entry.fields),
                "byline": _byline(entry),
            }
            for entry in entries[:MOST_SHOWN]
        ],
    }


def state(text: str, page: Page | None, fetched_from: str, name: str) -> dict[str, Any]:
    """All that can be told without the network. `page` came from `fetched_from`."""
    answer: dict[str, Any] = {"text": text}
    try:
        values = lower_keys(parse_toml(text))
        answer["url"] = str(values.get("url", ""))
        # Clicks describe one listing. They cannot reach the pages that it leads to.
        answer["clickable"] = not values.keys() & {"sections", "search"}
        answer["unstarted"] = "items" not in values and answer["clickable"]
        if answer["url"] and answer["clickable"]:
            answer["address"] = first_address(text, values)
        page = page if answer.get("address") == fetched_from else None
        if page:
            answer["marks"] = _marks(values, page)
        connector = read_connector(text, name or "connector")
    except Mistake as mistake:
        return answer | {"mistake": str(mistake)}
    if not isinstance(connector, Described) or connector.index or connector.has_detail:
        return answer | {"needs_run": True}
    # The builder asks for HTML, and such a connector for JSON.
    if page and is_html(page) and connector.accept != Described.accept:
        return answer | {"needs_run": True}
    return answer | ({"result": shown(_read(connector, page))} if page else {})


def first_address(text: str, values: Mapping[str, Any]) -> str:
    with suppress(Mistake):
        connector = read_connector(text, "connector")
        return next(iter(connector.start(connector.window))).url
    try:
        return filled(checked_address(values["url"]), {"date": date.today(), "page": 1})
    except ValueError as error:
        raise Mistake(f"url: {error}") from None


def drawing(page: Page) -> dict[str, Any]:
    """For the picker, or else the start of the text."""
    if is_html(page):
        return {"outline": picker.outline(page.tree)}
    return {"source": page.source[:20_000]}


def is_html(page: Page) -> bool:
    return "html" in page.content_type


def lower_keys(table: Any) -> dict[str, Any]:
    return {key.lower(): value for key, value in table.items()} if isinstance(table, dict) else {}


def matches(spec: Any, scope: Any) -> list[Any]:
    """What a field's selectors find, even in a description that is not yet right."""
    given = spec.get("select") if isinstance(spec, dict) else spec
    for source in given if isinstance(given, list) else [given]:
        with suppress(SelectorError):
            if isinstance(source, str) and (found := selector(source).select(scope)):
                return found
    return []


def _byline(entry: Entry) -> str:
    when = readable(entry.published.isoformat()) if entry.published else ""
    return " · ".join(filter(None, [when, entry.author, *entry.tags]))


def _marks(values: Mapping[str, Any], page: Page) -> dict[str, list[int]]:
    if not is_html(page):
        return {}
    document = Document(page.source, tree=page.tree)
    entries = matches(values.get("items"), document)
    found = {"next": matches(lower_keys(values.get("paging")).get("next"), document)[:1]}
    for name, spec in lower_keys(values.get("fields")).items():
        if name != "link":
            found[name] = [one for entry in entries for one in matches(spec, entry)[:1]]
    return picker.numbers(page.tree, found | {"entry": entries})


def _read(connector: Described, page: Page) -> Poll:
    asked = next(iter(connector.start(connector.window)))
    with NamedTemporaryFile(prefix="feedfiller-") as kept:
        Path(kept.name).write_bytes(page.content)
        file = SourceFile(kept.name, page.url, page.content_type)
        try:
            found = harvest(connector, file, replace(asked, url=page.url), connector.window)
        except Refusal as refusal:
            return Poll(refusal=refusal)
    feed = finish(Listing("", "", distinct(found.drafts)), connector.url, connector.secrets)
    notes = tuple(dict.fromkeys(found.notes))[:3]
    return Poll(feed, report=Report(len(feed.entries), dict(found.lacking), notes))
