"""Works on plain texts, with no Plone: queries, languages, copies of a story, and topics."""

from collections.abc import Iterable, Sequence


def rank(texts: Sequence[str], like: Iterable[int], unlike: Iterable[int] = ()) -> list[float]:
    """Return a score for each text. The higher it is, the more the text is like the examples.

    `like` and `unlike` are positions in `texts`. A score above 0 counts as a match. Raises a
    ValueError if `like` is empty, or if a position is in both or outside `texts`.
    """
    from collective.feedfiller.analysis.training import rank_texts  # Slow to import.

    return rank_texts(texts, like, unlike)
