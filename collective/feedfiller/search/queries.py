"""Turns what is typed into a folder's search box into a query for the catalog."""

import re
from functools import reduce
from typing import Any, NamedTuple

from plone import api

from collective.feedfiller.analysis.letters import normalized
from collective.feedfiller.analysis.query import And, Not, Or, Query, Term, parse, sought
from collective.feedfiller.content.fillable import IFillable
from collective.feedfiller.sources.filters import is_by, is_from

# No item has this value. An empty list would be taken for no filter at all.
_NOTHING = "\0"
_FIELDS = {"source": ("article_source", is_from), "author": ("article_author", is_by)}


class _Items(NamedTuple):
    """The items with these UIDs, or all others."""

    uids: set[str]
    is_inverted: bool = False

    def inverted(self) -> "_Items":
        return _Items(self.uids, not self.is_inverted)

    def both(self, other: "_Items") -> "_Items":
        if self.is_inverted and other.is_inverted:
            return _Items(self.uids | other.uids, True)
        if self.is_inverted:
            return other.both(self)
        return _Items(self.uids - other.uids if other.is_inverted else self.uids & other.uids)


def catalog_query(words: str) -> dict[str, Any]:
    """Return the catalog's query for `words`. Raises a QueryError.

    If each match has one of the words, the catalog gives the most relevant first.
    """
    query = parse(words)
    if text := _text_query(query):
        return {"SearchableText": text}
    found = _find(query)
    uids = sorted(found.uids) or [_NOTHING]
    ranking = " OR ".join(filter(None, map(_text_query, sought(query))))
    return {
        "UID": {"not": uids} if found.is_inverted else uids,
        "SearchableText": ranking if _needs_a_word(query) else "",
    }


def _text_query(query: Query, is_excluded: bool = False) -> str:
    """Return `query` in the text index's own language, or "" if that cannot say it."""
    match query:
        case Term(field=""):
            words = re.findall(r"\w+", normalized(query.text))
            # A word finds longer ones too, but -art must not cost the items that say "article".
            is_prefix = query.is_prefix or not (query.is_quoted or is_excluded)
            if len(words) == 1 and is_prefix:
                return f"{words[0]}*"
            return '"{}"'.format(" ".join(words)) if words else ""
        case Or(parts):
            texts = [_text_query(part, is_excluded) for part in parts]
            return f"({' OR '.join(texts)})" if all(texts) else ""
        case And():
            parts = _with_words(query)
            wanted = [_text_query(p, is_excluded) for p in parts if not isinstance(p, Not)]
            unwanted = [_text_query(p.part, not is_excluded) for p in parts if isinstance(p, Not)]
            if wanted and all(wanted + unwanted):
                return f"({' AND NOT '.join([' AND '.join(wanted), *unwanted])})"
    return ""


def _find(query: Query, is_excluded: bool = False) -> _Items:
    if text := _text_query(query, is_excluded):
        return _search(SearchableText=text)
    match query:
        case Not(part):
            return _find(part, not is_excluded).inverted()
        case And():
            return reduce(_Items.both, (_find(part, is_excluded) for part in _with_words(query)))
        case Or(parts):
            others = (_find(part, is_excluded).inverted() for part in parts)
            return reduce(_Items.both, others).inverted()
        case Term(field=field) if field:
            index, matches = _FIELDS[field]
            known = api.portal.get_tool("portal_catalog").uniqueValuesFor(index)
            return _search(**{index: [one for one in known if matches(one, query)] or _NOTHING})
    return _Items(set())


def _search(**query: Any) -> _Items:
    """The reader's rights count later, in the query that these UIDs become part of."""
    search = api.portal.get_tool("portal_catalog").unrestrictedSearchResults
    return _Items(
        {brain.UID for brain in search(object_provides=IFillable.__identifier__, **query)}
    )


def _with_words(query: And) -> tuple[Query, ...]:
    """The index has no punctuation, so the & of "Marks & Spencer" is passed over."""
    parts = (p for p in query.parts if not isinstance(p, Term) or re.search(r"\w", p.text))
    return tuple(parts) or query.parts


def _needs_a_word(query: Query) -> bool:
    match query:
        case And():
            return any(map(_needs_a_word, _with_words(query)))
        case Or(parts):
            return all(map(_needs_a_word, parts))
    return isinstance(query, Term) and not query.field
