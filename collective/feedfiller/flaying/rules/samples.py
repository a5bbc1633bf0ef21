"""Holding an article against what a rule's sample expects."""

from dataclasses import replace

from collective.feedfiller.definitions import Definition
from collective.feedfiller.flaying.article import Article
from collective.feedfiller.flaying.chain import Chain
from collective.feedfiller.flaying.page import Page
from collective.feedfiller.flaying.registry import FlayerRegistry
from collective.feedfiller.flaying.rules.blocks import letters
from collective.feedfiller.flaying.rules.flayer import RuleFlayer
from collective.feedfiller.flaying.rules.format import Sample

_NOT_SERVED = "The rule does not serve this address."


def try_sample(definition: Definition, sample: Sample, page: Page) -> list[str]:
    return unmet(sample, flayed_by(definition, page))


def flayed_by(definition: Definition, page: Page) -> Article:
    """What this rule gives with no other flayer's help. The body is empty if it misses."""
    registry, flayer = FlayerRegistry(), RuleFlayer(definition)
    registry.register(" ".join(definition.claims), flayer)
    chain = Chain([flayer] if registry.lookup(page.url) is flayer else [], page)
    article = chain.article()
    return article if chain.flayers else replace(article, notes=(_NOT_SERVED,))


def unmet(sample: Sample, article: Article) -> list[str]:
    """A sentence for each expectation that the article does not meet."""
    if not article.body:
        return list(article.notes)
    text = letters(article.text)
    found = {
        "title": article.title,
        "author": article.author,
        "date": article.published.date().isoformat() if article.published else "",
        "copyright": article.copyright,
    }
    return [
        *(f"The body lacks “{part}”." for part in sample.contains if letters(part) not in text),
        *(f"The body has “{part}”." for part in sample.lacks if letters(part) in text),
        *(
            f"The {key} is “{value}”, not “{expected}”."
            for key, value in found.items()
            if (expected := getattr(sample, key)) and letters(expected) != letters(value)
        ),
    ]
