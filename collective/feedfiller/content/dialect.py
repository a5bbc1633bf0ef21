"""What must be said differently to each kind of catalog. See search/postgresql.py for another."""

from collections.abc import Sequence
from typing import Any

from plone import api
from Products.ZCatalog.interfaces import IZCatalog
from zope.component import adapter
from zope.interface import Interface, implementer


class IDialect(Interface):
    """Adapts a catalog to a Dialect."""


@implementer(IDialect)
@adapter(IZCatalog)
class Dialect:
    """The dialect of Plone's own catalog."""

    AND, OR, AND_NOT = " AND ", " OR ", " AND NOT "
    # Whether updating only some indexes leaves the metadata columns out of date.
    loses_metadata = False

    def __init__(self, catalog: Any) -> None:
        self.catalog = catalog

    def phrase(self, words: Sequence[str], is_prefix: bool) -> str:
        """Return the expression for these words in a row. Only a single word can be a prefix."""
        return f"{words[0]}*" if is_prefix else '"{}"'.format(" ".join(words))

    def text_query(self, expression: str, is_ranked: bool) -> dict[str, Any]:
        """Return the catalog query for an expression. If it `is_ranked`, the best come first."""
        return {"SearchableText": expression}


def dialect() -> Dialect:
    """Return the dialect of the current site's catalog."""
    return IDialect(api.portal.get_tool("portal_catalog"))
