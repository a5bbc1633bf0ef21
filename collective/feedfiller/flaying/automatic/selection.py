"""From beliefs about blocks to a choice of blocks."""

import numpy as np

from collective.feedfiller.flaying.automatic.evidence import Evidence

# Below this belief in its best block, a page has no article.
_LEAST_BELIEF = 0.3


def choose(beliefs: np.ndarray, evidence: Evidence) -> np.ndarray:
    """The likeliest blocks, as many as give the best expected F1 of words."""
    words = (evidence.words + 0.01) * ~evidence.apart
    order = np.argsort(-beliefs)
    expected = (beliefs * words)[order].cumsum()
    scores = expected / (words[order].cumsum() + expected[-1] + 1e-9)
    return beliefs >= max(beliefs[order[scores.argmax()]], _LEAST_BELIEF)
