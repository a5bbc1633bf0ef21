"""The blocks that are taken for the article, while that is being settled."""

from dataclasses import dataclass

import numpy as np

from collective.feedfiller.flaying.automatic import keywords
from collective.feedfiller.flaying.automatic.features import Features
from collective.feedfiller.flaying.automatic.outline import Outline

BULK = 0.85  # The share of a page that counts as nearly all of it.
PARAGRAPH = 400  # In characters.


@dataclass
class Selection:
    outline: Outline
    features: Features
    probabilities: np.ndarray
    chosen: np.ndarray

    def length(self, blocks: slice = slice(None)) -> float:
        """How many characters of running text are chosen."""
        return self.features.lengths[blocks] @ (self.chosen & ~self.features.unscored)[blocks]

    def in_boxes(self, amounts: np.ndarray) -> np.ndarray:
        """For each box, the sum of its blocks' `amounts`."""
        running = np.concatenate([[0], amounts.cumsum()])
        return running[self.features.stops] - running[self.features.firsts]

    @property
    def box_names(self) -> np.ndarray:
        return self.features.names[self.outline.count :]

    @property
    def is_forum(self) -> bool:
        """There, comments, quotes of other posts and bylines all have another meaning."""
        return self.box_names[0, keywords.FORUM]
