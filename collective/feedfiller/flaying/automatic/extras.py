"""Dropping what the network believed in, but what the whole shows to be no part of the article."""

from itertools import groupby

import numpy as np

from collective.feedfiller.dates import read_date
from collective.feedfiller.flaying.automatic import cues
from collective.feedfiller.flaying.automatic.choice import BULK, PARAGRAPH, Choice
from collective.feedfiller.flaying.automatic.outline import among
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
from collective.feedfiller.flaying.metadata.bylines import is_byline
from collective.feedfiller.flaying.metadata.reading import label
from collective.feedfiller.flaying.regexes import pattern

_EXTRA_BELIEF, _SURE_BELIEF = 0.9, 0.97
_OPENING_BLOCKS = 4
_BARE_DATE_WORDS = 3
# In characters:
_WHOLE_ARTICLE = 1500
_SHORTEST_STORY = 150
_SHORTEST_COPY = 200
_LONGEST_BYLINE = 100
_SENTENCE_END = r"[.!?。]"
_SIDEBAR = r"^aside |\ssidebar(?!\S)"
_READING_TIME = (
    r"(?i)\d+[ -]?min\w*\.? (?:read|lesezeit|de lectur[ae])"
    r"|(?:reading time|lesezeit|lesedauer|temps de lecture) ?:? \d+ min\w*\.?"
)


def drop_extras(choice: Choice) -> None:
    _drop_headline_and_captions(choice)
    if not choice.is_forum:
        _drop_comments(choice)
        _drop_sidebars(choice)
        _drop_byline(choice)
        if choice.box_names[0, cues.ARTICLE]:
            _drop_doubtful(choice)
    _drop_further_articles(choice)
    _drop_copies(choice)
    _drop_labels_of_clutter(choice)
    _drop_last_heading(choice)


def _drop_headline_and_captions(choice: Choice) -> None:
    """Pruning brings a caption back with its picture."""
    start = (choice.chosen & ~choice.evidence.apart).argmax()
    choice.chosen[:start] = False
    choice.chosen &= choice.evidence.regions[:, CAPTION] == 0


def _drop_comments(choice: Choice) -> None:
    """The network takes some threads of comments for a forum's, where they are the content."""
    evidence = choice.evidence
    threads = choice.box_names[:, cues.COMMENTS]
    if not (threads & (choice.in_boxes(choice.chosen) > 0)).any():
        return
    article_end = (evidence.lengths * choice.chosen).cumsum().searchsorted(_WHOLE_ARTICLE)
    is_later = evidence.firsts > max(article_end, evidence.headline)
    # After a short text, the box may be the article's own, named "comments-open" or the like.
    starts = np.bincount(evidence.firsts[threads], minlength=choice.outline.count)
    is_thread = choice.in_boxes(starts + evidence.names[: len(starts), cues.COMMENTS]) > 2
    _drop_boxes(choice, threads & (is_later | (is_thread & _after_the_story(choice))))


def _drop_sidebars(choice: Choice) -> None:
    """Beside a short article, a sidebar's prose can pass for more of it."""
    outline = choice.outline
    held = choice.in_boxes(choice.evidence.lengths * choice.chosen)
    boxes = choice.box_names[:, cues.SIDEBARS] & (held > 0) & (held < held[0] / 2)
    # One that the text goes on after may be part of it, such as a recipe's ingredients.
    boxes &= choice.evidence.stops > _last(choice)
    if boxes.any():
        boxes &= _after_the_story(choice)
        labels = (label(outline.elements[number]) for number in outline.boxes[boxes])
        boxes[boxes] = [bool(pattern(_SIDEBAR).search(one)) for one in labels]
        _drop_boxes(choice, boxes)


def _after_the_story(choice: Choice) -> np.ndarray:
    """For each box, whether it follows the innermost one with the headline and some text."""
    evidence = choice.evidence
    held = choice.in_boxes(evidence.lengths * (choice.chosen & ~evidence.apart))
    is_own = (evidence.firsts <= evidence.headline) & (evidence.headline < evidence.stops)
    ends = evidence.stops[is_own & (held >= _SHORTEST_STORY)]
    return evidence.firsts >= ends.min(initial=choice.outline.count)


def _drop_byline(choice: Choice) -> None:
    """The item shows author, date and reading time itself."""
    evidence = choice.evidence
    for block in choice.chosen.nonzero()[0][:-1][:_OPENING_BLOCKS]:
        is_plain = not evidence.regions[block, [HEADING, QUOTE, ITEM, CELL, CODE]].any()
        text = choice.outline.text(block)
        # After a label such as "Deadline:", a date or a name is content.
        if len(text) > _LONGEST_BYLINE or not is_plain or text.endswith(":"):
            return
        is_date = evidence.words[block] <= _BARE_DATE_WORDS and read_date(text)
        if is_date or is_byline(text) or pattern(_READING_TIME).fullmatch(text):
            choice.chosen[block] = False


def _drop_doubtful(choice: Choice) -> None:
    """If the text is sure, links and whatever follows its box need a strong belief."""
    evidence, regions, beliefs = choice.evidence, choice.evidence.regions, choice.beliefs
    sure = choice.in_boxes(evidence.lengths * choice.chosen * (beliefs > _SURE_BELIEF))
    if sure[0] < 1.5 * PARAGRAPH:
        return
    extras = np.arange(len(beliefs)) >= evidence.stops[sure >= 0.95 * sure[0]][-1]
    is_teaser = (regions[:, LINK] > 0.6) & (evidence.words > 3)
    extras |= is_teaser & ~regions[:, [CELL, HEADING]].any(1)
    choice.chosen &= ~extras | (beliefs > _EXTRA_BELIEF)


def _drop_further_articles(choice: Choice) -> None:
    """Pages that scroll without end carry the next articles, each with its own headline."""
    articles, headline = choice.outline.ranges("article"), choice.evidence.headline
    own = [blocks for blocks in articles if blocks.start <= headline < blocks.stop]
    if own and choice.length(own[-1]) > PARAGRAPH:
        for blocks in articles:
            if blocks.start >= own[-1].stop and choice.evidence.regions[blocks, H1].any():
                choice.chosen[blocks] = False


def _drop_copies(choice: Choice) -> None:
    """Pages repeat text in another box: for another size of screen, or as a pull quote."""
    evidence = choice.evidence
    suspects = choice.chosen & (evidence.echoes > 0.5)
    suspects &= ~evidence.regions[:, [CELL, CODE]].any(1)
    if evidence.lengths @ suspects < 2 * _SHORTEST_COPY:
        return
    first_box: dict[str, int] = {}

    def is_copy(block: int) -> bool:
        if not suspects[block]:
            return False
        box = evidence.parents[block]
        sentences = pattern(_SENTENCE_END).split("".join(choice.outline.text(block).split()))
        copied = [said for said in sentences if first_box.setdefault(said, box) != box]
        return len("".join(copied)) > 0.7 * len("".join(sentences))

    blocks = np.flatnonzero(choice.chosen & ~evidence.apart).tolist()
    runs = (list(run) for copied, run in groupby(blocks, is_copy) if copied)
    copies = [
        block for run in runs if evidence.lengths[run].sum() >= _SHORTEST_COPY for block in run
    ]
    # On a page of little else, repeating is the point.
    if evidence.lengths[copies].sum() < BULK * choice.length():
        choice.chosen[copies] = False


def _drop_labels_of_clutter(choice: Choice) -> None:
    """Such as the heading of a newsletter's box, when the rest of that box was left out."""
    evidence, chosen = choice.evidence, choice.chosen
    is_label = (evidence.regions[:, HEADING] > 0.5) | (evidence.regions[:, LINK] > 0.6)
    boxes = choice.box_names[:, cues.CLUTTER].any(1) & (choice.in_boxes(chosen & ~is_label) == 0)
    boxes &= choice.in_boxes(~chosen & ~evidence.apart) > 0
    held = choice.in_boxes(evidence.lengths * chosen)
    # In a listing, headings and links are the content.
    if held[boxes].sum() < 0.1 * choice.length():
        _drop_boxes(choice, boxes & (held > 0))


def _drop_last_heading(choice: Choice) -> None:
    """It heads something that was left out, unless a picture or a player ends the text's box."""
    outline, last = choice.outline, _last(choice)
    if choice.evidence.regions[last, HEADING] > 0.5 and choice.length(slice(last)) > PARAGRAPH:
        box = outline.boxes[outline.parents[last]]
        follows = (outline.zones == 2 * last + 2) & (outline.opens < outline.closes[box])
        is_last = outline.stops[box] == last + 1 and choice.length(slice(outline.firsts[box], last))
        choice.chosen[last] = is_last and among("img", "iframe")[outline.tags[follows]].any()


def _last(choice: Choice) -> int:
    return len(choice.chosen) - 1 - int(choice.chosen[::-1].argmax())


def _drop_boxes(choice: Choice, boxes: np.ndarray) -> None:
    for blocks in map(slice, choice.evidence.firsts[boxes], choice.evidence.stops[boxes]):
        choice.chosen[blocks] = False
