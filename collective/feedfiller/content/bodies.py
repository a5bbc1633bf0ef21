"""An item's article as text, worked out once for all the indexers that ask."""

from functools import lru_cache
from typing import Any

from collective.feedfiller.analysis.body import Body

_expected = Body("")
_last_asked_for = lru_cache(maxsize=1)(Body)


def body_of(item: Any) -> Body:
    """Return the Body of the item's article."""
    return analysis_of((item.text.raw or "") if item.text else "")


def analysis_of(html: str) -> Body:
    """Return the Body of this HTML."""
    return body if (body := _expected).html == html else _last_asked_for(html)


def expect(body: Body) -> None:
    """Keep a Body that a subprocess has worked out, for the item that is about to get its HTML."""
    global _expected
    _expected = body
