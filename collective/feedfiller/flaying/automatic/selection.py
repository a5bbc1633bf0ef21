"""From beliefs about blocks to a choice of blocks that reads as one article."""

import numpy as np

from collective.feedfiller.flaying.automatic.choice import BULK, PARAGRAPH, Choice
from collective.feedfiller.flaying.automatic.completion import complete
from collective.feedfiller.flaying.automatic.evidence import Evidence
from collective.feedfiller.flaying.automatic.extras import drop_extras
from collective.feedfiller.flaying.automatic.outline import Outline
from collective.feedfiller.flaying.automatic.regions import HEADING, LINK

# A block is never taken below the first belief, and always above the second.
_LEAST_BELIEF, _AMPLE_BELIEF = 0.1, 0.35


def select(outline: Outline, evidence: Evidence, beliefs: np.ndarray) -> Choice:
    """The network judges each block. What only shows in the whole is put right here."""
    cut = np.clip(_best_cut(beliefs, evidence), _LEAST_BELIEF, _AMPLE_BELIEF)
    choice = Choice(outline, evidence, beliefs, beliefs >= cut)
    _add_bulk(choice)
    linked = evidence.lengths @ (evidence.regions[:, LINK] * (choice.chosen & ~evidence.apart))
    if 0.8 * choice.length() <= linked < PARAGRAPH:  # A menu, on a page with nothing better.
        choice.chosen[:] = False
    if choice.length():
        drop_extras(choice)
        complete(choice)
    return choice


def _best_cut(beliefs: np.ndarray, evidence: Evidence) -> float:
    """The least belief that a block needs, for the best expected F1 of words."""
    words = (evidence.words + 0.01) * ~evidence.apart
    order = np.argsort(-beliefs)
    expected = (beliefs * words)[order].cumsum()
    scores = expected / (words[order].cumsum() + expected[-1] + 1e-9)
    return beliefs[order[scores.argmax()]]


def _add_bulk(choice: Choice) -> None:
    """If paragraphs of one style are nearly all of the page, they are its article."""
    evidence = choice.evidence
    unlinked = evidence.lengths * (1 - evidence.regions[:, LINK])
    amounts = np.bincount(evidence.styles, unlinked)
    if amounts.max() > BULK * evidence.lengths.sum():
        bulk = evidence.styles == amounts.argmax()
        first, last = bulk.nonzero()[0][[0, -1]]
        choice.chosen |= bulk & (evidence.regions[:, LINK] < 0.5)
        choice.chosen[first:last] |= evidence.regions[first:last, HEADING] > 0.5
