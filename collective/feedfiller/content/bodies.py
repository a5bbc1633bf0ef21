"""An item's article as text, worked out once for all the indexers that ask."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

import transaction

from collective.feedfiller.analysis.body import Body

_last_asked_for = lru_cache(maxsize=1)(Body)


def body_of(item: Any) -> Body:
    """Return the Body of the item's article."""
    return analysis_of((item.text.raw or "") if item.text else "")


def analysis_of(html: str) -> Body:
    """Return the Body of this HTML."""
    with suppress(KeyError):
        if (body := transaction.get().data(Body)).html == html:
            return body
    return _last_asked_for(html)


def expect(body: Body) -> None:
    """Keep a subprocess's Body in the transaction, for the item that is about to get its HTML."""
    transaction.get().set_data(Body, body)
