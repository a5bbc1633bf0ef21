"""What the editor asks of a page. It all runs in a subprocess, and imports no Plone."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from collective.feedfiller.definitions import Definition
from collective.feedfiller.definitions.editing import values_in, with_values
from collective.feedfiller.definitionstore import picker
from collective.feedfiller.errors import Refusal
from collective.feedfiller.flaying.article import Article
from collective.feedfiller.flaying.page import Page
from collective.feedfiller.flaying.rules.body import body_parts, stripped, stripped_texts
from collective.feedfiller.flaying.rules.format import FIELDS, define_rule, read_rule
from collective.feedfiller.flaying.rules.learning import learn_body, repaired
from collective.feedfiller.flaying.rules.samples import flayed_by, unmet
from collective.feedfiller.flaying.text import words_in
from collective.feedfiller.selectors import Document, selector
from collective.feedfiller.selectors.values import is_element

_IMAGE = re.compile(r'<img\b(?:"[^"]*"|[^">])*>')


def opening(pages: Sequence[Page], text: str, is_new: bool) -> dict[str, Any]:
    """The first page's outline, and what the pages teach. A new rule starts with that."""
    learned: dict[str, list[str]] = {}
    with suppress(Refusal):  # The manager can still click.
        learned = learn_body(pages)
    return {
        "outline": picker.outline(pages[0].tree),
        "text": with_values(text, learned) if is_new else text,
        "learned": learned,
    }


def preview(text: str, page: Page) -> dict[str, Any]:
    """What the rule gives for `page`, and which elements it takes."""
    answer: dict[str, Any] = {"text": text}
    try:
        answer["values"] = values_in(text)
        rule = read_rule(text)
    except Refusal as mistake:
        return answer | {"mistake": str(mistake)}
    document = Document(page.source, tree=page.tree)
    matches = {"body": body_parts(rule, document), "strip": stripped(rule, page.tree)}
    for part in filter(is_element, matches["body"]):
        pieces = (piece for block in stripped_texts(rule, part) for piece in block.pieces)
        matches["strip"] += [element for element, at in pieces if at == "text" and element != part]
    for field in FIELDS[1:]:
        found = (selector(one).select(document) for one in getattr(rule, field))
        matches[field] = next(filter(None, found), [])[: None if field == "author" else 1]
    answer["marks"] = picker.numbers(page.tree, matches)
    article = flayed_by(define_rule(text), page)
    samples = (sample for sample in rule.sample if sample.url == page.url and article.body)
    problems = [*article.notes, *(fault for one in samples for fault in unmet(one, article))]
    return answer | {"article": shown(article), "problems": problems}


def changed(text: str, page: Page, values: dict[str, list[str]]) -> dict[str, Any]:
    return preview(with_values(text, values), page)


def repair(rule: Definition, pages: Sequence[Page]) -> dict[str, Any]:
    """The mended rule, and for each page what it gave before and gives now."""
    text = repaired(rule.text, pages)
    versions = rule, define_rule(text, rule.name)
    results = [[shown(flayed_by(one, replace(page))) for one in versions] for page in pages]
    return {"text": text, "results": results}


def shown(article: Article) -> dict[str, Any]:
    return {
        "body": without_images(article.body),
        "words": len(words_in(article.text)),
        "title": article.title,
        "author": article.author,
        "date": article.published.strftime("%Y-%m-%d %H:%M") if article.published else "",
        "copyright": article.copyright,
    }


def without_images(safe_html: str) -> str:
    """So that looking at a result asks nothing of another host."""
    return _IMAGE.sub('<span class="feedfiller-picture"></span>', safe_html)
