"""The passage of an item's text that a search has found."""

from typing import Any

from collective.feedfiller.content.fillable import sends_to_source, source_of
from collective.feedfiller.content.indexers import text_of
from collective.feedfiller.sources.filters import Filter


def passage_of(item: Any, terms: Filter) -> list[tuple[str, bool]]:
    """Return the passage that `terms` match, as `Filter.marked_passage` does.

    It is empty for a reader whom the item's folder sends to the source.
    """
    if not terms or sends_to_source(item):
        return []
    return terms.marked_passage(text_of(item), source_of(item), item.author or "")
