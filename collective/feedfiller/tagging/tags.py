"""Tagging items by what their full text says."""

import logging
from collections.abc import Iterable
from typing import Any

from Acquisition import aq_inner, aq_parent
from zope.annotation.interfaces import IAnnotations

from collective.feedfiller.content import edits
from collective.feedfiller.content.indexers import text_of
from collective.feedfiller.content.taglines import read_tag_lines
from collective.feedfiller.interfaces import IFeedsContainer

logger = logging.getLogger(__name__)

# The tags that came from the folder, so that they can go when they no longer apply.
KEY = "collective.feedfiller.tags"


def item_filled(item: Any, event: Any) -> None:
    tag(item)


def tag(item: Any) -> None:
    folder = aq_parent(aq_inner(item))
    if not IFeedsContainer.providedBy(folder):
        return
    lines = folder.tags
    annotations = IAnnotations(item)
    if not (lines or KEY in annotations):
        return
    others = [name for name in item.Subject() if name not in annotations.get(KEY, ())]
    ours = [name for name in _found(item, lines or ()) if name not in others]
    if edits.write(item, subject=(*others, *ours)):
        annotations[KEY] = tuple(ours)
        item.reindexObject(idxs=["Subject", "SearchableText"])


def _found(item: Any, lines: Iterable[str]) -> list[str]:
    text = "\n".join([item.title or "", item.description or "", text_of(item)])
    tags = read_tag_lines(lines)
    found = dict.fromkeys(name for name, terms in tags if terms.matches(text))
    if slow := [name for name, terms in tags if terms.runaways]:
        logger.warning("The patterns for %s took too long on %s", slow, item.getId())
    return list(found)
