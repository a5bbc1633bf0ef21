"""What is measured on a page, for the network to judge. A change here needs a new model."""

from typing import NamedTuple

import numpy as np

from collective.feedfiller.flaying.automatic import keywords
from collective.feedfiller.flaying.automatic.outline import Outline
from collective.feedfiller.flaying.automatic.regions import (
    CAPTION,
    FIELD,
    H1,
    HEADING,
    IMAGE,
    LINK,
    region_shares,
    tag_counts,
)
from collective.feedfiller.flaying.automatic.textfeatures import TextFeatures
from collective.feedfiller.flaying.automatic.tokens import Bag, Tokens, terms_of

# A block with punctuation and this many characters outside links counts as prose.
_PROSE_LENGTH = 70


class Hints(NamedTuple):
    """What is known of the article from outside the page's visible text."""

    title: str = ""
    summary: str = ""
    text: str = ""
    kind: str = ""  # What the page calls itself, such as "article NewsArticle".
    host: str = ""


class Features(NamedTuple):
    """The network's input for one page, and the measures that later steps use again."""

    headline: int
    # A row for each block:
    block_features: np.ndarray
    text_terms: Bag
    edge_terms: Bag
    regions: np.ndarray
    lengths: np.ndarray
    words: np.ndarray
    follows_image: np.ndarray
    mentions_scripts: np.ndarray
    duplicate_shares: np.ndarray  # The share of its text that is also elsewhere on the page.
    parents: np.ndarray
    headings: np.ndarray  # The last heading before it.
    styles: np.ndarray  # Blocks with the same number are marked up alike.
    unscored: np.ndarray  # Captions and the headline, which other steps decide about.
    # A row for each node:
    node_features: np.ndarray
    markup_terms: Bag
    names: np.ndarray  # Whether it has a name from each group of `keywords.NAMES`.
    page_names: np.ndarray  # The same, for what the page calls itself.
    # For each box, its range of blocks:
    firsts: np.ndarray
    stops: np.ndarray


def extract_features(outline: Outline, hints: Hints) -> Features:
    """Return the features of an `outline` that has at least one block."""
    count, numbers = outline.count, np.arange(outline.count)
    text = TextFeatures(outline)
    regions = region_shares(outline, text.piece_shares, hints.host)
    before, within, after = tag_counts(outline)
    markup_terms, styles, page_terms = _markup_terms(outline, hints.kind)
    names = keywords.count_keywords(keywords.NAMES, markup_terms, count + len(outline.boxes)) > 0
    unlinked = text.lengths * (1 - regions[:, LINK])
    prose = unlinked * ((unlinked > _PROSE_LENGTH) & (text.stops + text.commas > 0))
    likeness, *agreement = text.agreement(hints.title, hints.summary, hints.text)
    repeats, seen_before, duplicate_shares = text.repetition()
    fitness = likeness + 0.15 * (regions[:, HEADING] - regions[:, LINK]) + 0.25 * regions[:, H1]
    headline = int(fitness.argmax())
    columns = [
        *(text.words, text.stops, likeness, *agreement, repeats, seen_before, duplicate_shares),
        *_whole_page(regions[:, H1] > 0, headline, bool(hints.text)),
        *_places(prose, styles, headline),
        outline.depths[outline.paragraphs],
        *(np.full(count, fitness[headline]), np.full(count, prose.sum() + 1)),
    ]
    keyword_counts = keywords.count_keywords(keywords.WORDS, text.bag, count)
    tables = [
        *(np.array(columns, "f4").T, regions, *text.shape(), before, within, after[:, : IMAGE + 1]),
        keyword_counts / text.sizes[:, None] ** 0.5,
    ]
    near = before + within
    amounts = [
        *(text.lengths, unlinked, prose, text.numbers, text.lengths * (repeats > 1)),
        *(regions[:, HEADING], near[:, IMAGE], near[:, FIELD], numbers == headline),
    ]
    nodes = _node_features(outline, np.array(amounts))
    return Features(
        headline=headline,
        block_features=_log_scaled(np.concatenate(tables, 1, dtype="f4")),
        text_terms=text.bag,
        edge_terms=text.edge_terms(),
        regions=regions,
        lengths=text.lengths.astype("f4"),
        words=text.words,
        follows_image=before[:, IMAGE] > 0,
        mentions_scripts=keyword_counts[:, keywords.SCRIPTS] > 0,
        duplicate_shares=duplicate_shares,
        parents=outline.parents,
        headings=np.maximum.accumulate(numbers * (regions[:, HEADING] > 0.5)),
        styles=styles,
        unscored=(regions[:, CAPTION] > 0) | (likeness > 0.99),
        node_features=np.concatenate([_log_scaled(nodes), names], 1),
        markup_terms=markup_terms,
        names=names,
        page_names=keywords.count_keywords(keywords.NAMES, Bag(page_terms, 0 * page_terms), 1)[0]
        > 0,
        firsts=outline.firsts[outline.boxes],
        stops=outline.stops[outline.boxes],
    )


def _whole_page(is_h1: np.ndarray, headline: int, declares_text: bool) -> list[np.ndarray]:
    """How many <h1> lie between each block and the headline, and two facts of the page."""
    passed = is_h1.cumsum()
    facts = (min(passed[-1], 5), declares_text)
    return [
        np.minimum(passed - passed[headline], 2),
        *(np.full(len(passed), fact) for fact in facts),
    ]


def _places(prose: np.ndarray, styles: np.ndarray, headline: int) -> list[np.ndarray]:
    """Where each block stands among all blocks, in the page's prose, and among those like it."""
    numbers, so_far = np.arange(len(prose)), prose.cumsum()
    total = so_far[-1] + 1
    return [
        *(numbers - headline, numbers > headline, numbers / len(prose)),
        *(so_far - prose - so_far[headline], (so_far - prose) / total),
        *(np.bincount(styles)[styles], np.bincount(styles, prose)[styles] / total),
    ]


def _markup_terms(outline: Outline, kind: str) -> tuple[Bag, np.ndarray, np.ndarray]:
    """The words in each node's tags and attributes, each block's style, and the words of `kind`."""
    markup = outline.markup()
    around = (box.tag for box in outline.elements[0].iterancestors("article", "main"))
    markup[0] += " ".join(["", *around])
    tokens = Tokens([kind, *markup], signs=False)
    nodes = np.append(outline.count, outline.node_of[outline.covers])[tokens.texts]
    page_terms = terms_of(tokens.shapes[tokens.texts == 0])
    # An element's look is the first three words of its markup. Ids and the like come later.
    starts = tokens.texts.searchsorted(np.arange(1, len(markup) + 2))
    openings = np.minimum(starts[:-1] + np.arange(3)[:, None], starts[1:] - 1)
    looks = np.zeros(len(outline.tags), int)
    looks[outline.covers] = tokens.shapes[openings].sum(0)
    own = outline.paragraphs
    styles = looks[own] + 7 * looks[outline.holders[own]] + outline.depths[own]
    return (
        Bag(terms_of(tokens.shapes), nodes),
        np.unique(styles, return_inverse=True)[1],
        page_terms,
    )


def _node_features(outline: Outline, amounts: np.ndarray) -> np.ndarray:
    """From rows of amounts in each block, the sizes and proportions of each node."""
    count, firsts, stops = (
        outline.count,
        outline.firsts[outline.boxes],
        outline.stops[outline.boxes],
    )
    running = np.zeros((len(amounts), count + 1))
    amounts.cumsum(1, out=running[:, 1:])
    totals = np.concatenate([amounts, running.take(stops, 1) - running.take(firsts, 1)], 1)
    lengths, unlinked, prose, numbers, repeated, headings, images, fields, has_headline = totals
    sizes = np.concatenate([np.ones(count), stops - firsts])
    own_prose = np.bincount(outline.parents + count, prose[:count], len(sizes))
    columns = [
        *(lengths, sizes, lengths / sizes),
        *(amount / lengths for amount in (unlinked, prose, numbers, repeated)),
        *(headings / sizes, images / sizes, fields, has_headline),
        *(prose / (prose[count] + 1), own_prose / (own_prose.max() + 1)),
        np.bincount(outline.parents + count, minlength=len(sizes)),
    ]
    return np.array(columns, "f4").T


def _log_scaled(measures: np.ndarray) -> np.ndarray:
    """Large counts on a logarithmic scale, and shares nearly as they are."""
    return np.copysign(np.log(np.abs(measures) + 1), measures)
