"""From beliefs about blocks to a choice of blocks that reads as one article."""

from itertools import groupby
from urllib.parse import unquote

import numpy as np

from collective.feedfiller.flaying.automatic import cues
from collective.feedfiller.flaying.automatic.evidence import Evidence
from collective.feedfiller.flaying.automatic.outline import CODES, Outline
from collective.feedfiller.flaying.automatic.regions import (
    CAPTION,
    CELL,
    CODE,
    H1,
    HEADING,
    ITEM,
    LINK,
    QUOTE,
)
from collective.feedfiller.flaying.regexes import pattern

# A block is never taken below the first belief, and always above the second.
_LEAST_BELIEF, _AMPLE_BELIEF = 0.1, 0.35
_EXTRA_BELIEF, _SURE_BELIEF = 0.9, 0.97
_BULK = 0.85  # The share of a page that counts as nearly all of it.
_MOST_NOTE_BLOCKS = 5
# In characters:
_WHOLE_ARTICLE = 1500
_PARAGRAPH = 400
_SHORTEST_COPY = 200
_SENTENCE_END = r"[.!?。]"
_NOTE_MARK = r"\W{0,2}(?:\d{1,3}|[*†‡]+)\W{0,2}"


class Selection:
    """The network judges each block. What only shows in the whole is put right here."""

    def __init__(self, outline: Outline, evidence: Evidence, beliefs: np.ndarray) -> None:
        self._outline, self._evidence = outline, evidence
        self.chosen = beliefs >= np.clip(_best_cut(beliefs, evidence), _LEAST_BELIEF, _AMPLE_BELIEF)
        self._add_bulk()
        linked = evidence.lengths @ (evidence.regions[:, LINK] * (self.chosen & ~evidence.apart))
        if 0.8 * self.length() <= linked < _PARAGRAPH:  # A menu, on a page with nothing better.
            self.chosen[:] = False
        if self.length():
            self._drop_extras(beliefs)
            self._complete()

    def length(self, blocks: slice = slice(None)) -> float:
        """How many characters of running text are chosen."""
        return self._evidence.lengths[blocks] @ (self.chosen & ~self._evidence.apart)[blocks]

    def _drop_extras(self, beliefs: np.ndarray) -> None:
        self._drop_headline_and_captions()
        page_names = self._evidence.names[self._outline.count]
        if not page_names[cues.FORUM]:
            self._drop_comments()
            if page_names[cues.ARTICLE]:
                self._drop_doubtful(beliefs)
        self._drop_further_articles()
        self._drop_copies()
        self._drop_last_heading()

    def _complete(self) -> None:
        self._complete_tables_and_quotes()
        self._add_enclosed()
        self._add_code()
        self._add_footnotes()

    def _add_bulk(self) -> None:
        """If paragraphs of one style are nearly all of the page, they are its article."""
        evidence = self._evidence
        unlinked = evidence.lengths * (1 - evidence.regions[:, LINK])
        amounts = np.bincount(evidence.styles, unlinked)
        if amounts.max() > _BULK * evidence.lengths.sum():
            bulk = evidence.styles == amounts.argmax()
            first, last = bulk.nonzero()[0][[0, -1]]
            self.chosen |= bulk & (evidence.regions[:, LINK] < 0.5)
            self.chosen[first:last] |= evidence.regions[first:last, HEADING] > 0.5

    def _drop_headline_and_captions(self) -> None:
        """Pruning brings a caption back with its picture."""
        evidence = self._evidence
        start = (self.chosen & ~evidence.apart).argmax()
        self.chosen[:start] = False
        self.chosen &= evidence.regions[:, CAPTION] == 0

    def _drop_further_articles(self) -> None:
        """Pages that scroll without end carry the next articles, each with its own headline."""
        articles, headline = self._outline.ranges("article"), self._evidence.headline
        own = [blocks for blocks in articles if blocks.start <= headline < blocks.stop]
        if own and self.length(own[-1]) > _PARAGRAPH:
            for blocks in articles:
                if blocks.start >= own[-1].stop and self._evidence.regions[blocks, H1].any():
                    self.chosen[blocks] = False

    def _drop_comments(self) -> None:
        """The network takes some threads of comments for a forum's, where they are the content."""
        evidence = self._evidence
        names = evidence.names[self._outline.count :]
        article_end = (evidence.lengths * self.chosen).cumsum().searchsorted(_WHOLE_ARTICLE)
        threads = names[:, cues.COMMENTS] & (evidence.firsts > max(article_end, evidence.headline))
        for first, stop in zip(evidence.firsts[threads], evidence.stops[threads], strict=True):
            self.chosen[first:stop] = False

    def _drop_doubtful(self, beliefs: np.ndarray) -> None:
        """If the text is sure, links and whatever follows its box need a strong belief."""
        evidence, regions = self._evidence, self._evidence.regions
        sure = np.cumsum(np.append(0, evidence.lengths * self.chosen * (beliefs > _SURE_BELIEF)))
        if sure[-1] < 1.5 * _PARAGRAPH:
            return
        holders = sure[evidence.stops] - sure[evidence.firsts] >= 0.95 * sure[-1]
        extras = np.arange(len(beliefs)) >= evidence.stops[holders][-1]
        is_teaser = (regions[:, LINK] > 0.6) & (evidence.words > 3)
        extras |= is_teaser & ~regions[:, [CELL, HEADING]].any(1)
        self.chosen &= ~extras | (beliefs > _EXTRA_BELIEF)

    def _drop_copies(self) -> None:
        """Pages repeat text in another box: for another size of screen, or as a pull quote."""
        evidence = self._evidence
        suspects = self.chosen & (evidence.echoes > 0.5)
        suspects &= ~evidence.regions[:, [CELL, CODE]].any(1)
        if evidence.lengths @ suspects < 2 * _SHORTEST_COPY:
            return
        first_box: dict[str, int] = {}

        def is_copy(block: int) -> bool:
            if not suspects[block]:
                return False
            box = evidence.parents[block]
            sentences = pattern(_SENTENCE_END).split("".join(self._outline.text(block).split()))
            copied = [said for said in sentences if first_box.setdefault(said, box) != box]
            return len("".join(copied)) > 0.7 * len("".join(sentences))

        blocks = np.flatnonzero(self.chosen & ~evidence.apart).tolist()
        runs = (list(run) for copied, run in groupby(blocks, is_copy) if copied)
        copies = [
            block for run in runs if evidence.lengths[run].sum() >= _SHORTEST_COPY for block in run
        ]
        # On a page of little else, repeating is the point.
        if evidence.lengths[copies].sum() < _BULK * self.length():
            self.chosen[copies] = False

    def _drop_last_heading(self) -> None:
        """It heads something that was left out."""
        last = len(self.chosen) - 1 - self.chosen[::-1].argmax()
        if self._evidence.regions[last, HEADING] > 0.5 and self.length(slice(last)) > _PARAGRAPH:
            self.chosen[last] = False

    def _complete_tables_and_quotes(self) -> None:
        lengths, headings = self._evidence.lengths, self._evidence.regions[:, HEADING]
        for blocks in self._outline.ranges("table", "blockquote"):
            is_layout = lengths[blocks].max() > _PARAGRAPH or headings[blocks].any()
            if not is_layout and lengths[blocks] @ self.chosen[blocks] > lengths[blocks].sum() / 2:
                self.chosen[blocks] = True

    def _add_enclosed(self) -> None:
        """Lists, tables and quotes between two paragraphs of one box belong, unless links."""
        evidence, chosen = self._evidence, self.chosen
        plain = np.flatnonzero(~evidence.regions[:, [QUOTE, ITEM, CELL]].any(1))
        before, after = plain[:-1], plain[1:]
        encloses = (after - before > 1) & chosen[before] & chosen[after]
        encloses &= evidence.parents[before] == evidence.parents[after]
        for blocks in map(slice, before[encloses] + 1, after[encloses]):
            lengths = evidence.lengths[blocks]
            if lengths @ evidence.regions[blocks, LINK] < 0.3 * lengths.sum():
                chosen[blocks] = True

    def _add_code(self) -> None:
        """Code looks nothing like prose, but amid the article it is part of it."""
        if len(blocks := self.chosen.nonzero()[0]):
            span = slice(blocks[0], blocks[-1] + 2)
            self.chosen[span] |= self._evidence.regions[span, CODE] > 0.5

    def _add_footnotes(self) -> None:
        outline = self._outline
        blocks = np.minimum(outline.zones // 2, outline.count - 1)  # Where each one's text starts.
        names = set()
        for number in np.flatnonzero((outline.tags == CODES["a"]) & self.chosen[blocks]).tolist():
            link = outline.elements[number]
            address, _, name = link.get("href", "").partition("#")
            if name and not address and pattern(_NOTE_MARK).fullmatch(link.text_content().strip()):
                names.add(unquote(name))
        if not names:
            return
        for number, element in enumerate(outline.elements):
            if element.get("id") in names or element.get("name") in names:
                first = blocks[number]
                stop = max(outline.stops[number], first + 1)
                if stop - first <= _MOST_NOTE_BLOCKS:
                    self.chosen[first:stop] = True


def _best_cut(beliefs: np.ndarray, evidence: Evidence) -> float:
    """The least belief that a block needs, for the best expected F1 of words."""
    words = (evidence.words + 0.01) * ~evidence.apart
    order = np.argsort(-beliefs)
    expected = (beliefs * words)[order].cumsum()
    scores = expected / (words[order].cumsum() + expected[-1] + 1e-9)
    return beliefs[order[scores.argmax()]]
