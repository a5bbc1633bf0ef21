"""Which of the toolbar's actions apply."""

from plone.app.contenttypes.behaviors.collection import ISyndicatableCollection
from Products.Five import BrowserView

from collective.feedfiller.content import rawpages
from collective.feedfiller.content.fillable import IFillable
from collective.feedfiller.interfaces import IFeedsContainer


class State(BrowserView):
    """The conditions of the toolbar's actions."""

    def is_folder(self) -> bool:
        return IFeedsContainer.providedBy(self.context)

    def lists_articles(self) -> bool:
        return self.is_folder() or ISyndicatableCollection.providedBy(self.context)

    def can_be_filled(self) -> bool:
        return self.is_folder() or IFillable.providedBy(self.context)

    def has_stored_pages(self) -> bool:
        return self.is_folder() or self.has_own_pages()

    def has_own_pages(self) -> bool:
        return IFillable.providedBy(self.context) and rawpages.has_pages(self.context)
