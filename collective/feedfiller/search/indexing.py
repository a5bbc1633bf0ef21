"""Indexing an item with less looking up."""

from typing import Any

from Acquisition import aq_base
from plone.indexer.interfaces import IIndexer
from plone.indexer.wrapper import IndexableObjectWrapper
from Products.ZCatalog.interfaces import IZCatalog
from zope.component import adapter, getSiteManager
from zope.interface import providedBy

from collective.feedfiller.interfaces import IFeedItem


@adapter(IFeedItem, IZCatalog)
class IndexableItem(IndexableObjectWrapper):
    """Finds each indexer and each value once, where Plone's would for each index and column.

    The catalog makes a new one each time that it indexes the item.
    """

    def __init__(self, item: Any, catalog: Any) -> None:
        super().__init__(item, catalog)
        self._adapted = item, catalog
        interfaces = [providedBy(item), providedBy(catalog)]
        self._indexers = dict(getSiteManager().adapters.lookupAll(interfaces, IIndexer))
        self._missing: set[str] = set()

    def __getattr__(self, name: str) -> Any:
        if name in self._missing:
            raise AttributeError(name)
        try:
            value = self.__dict__[name] = self._value(name)
        except AttributeError:
            self._missing.add(name)
            raise
        return value

    def _value(self, name: str) -> Any:
        item = self._adapted[0]
        if name in self._indexers:
            return self._indexers[name](*self._adapted)()
        if name in vars(aq_base(item)) or hasattr(type(aq_base(item)), name):
            return getattr(item, name)
        return super().__getattr__(name)
