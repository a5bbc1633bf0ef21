"""The interfaces that integrators use."""

from typing import Any

from zope.interface import Attribute, Interface, classImplements
from zope.interface.interfaces import IObjectEvent
from zope.publisher.interfaces.browser import IDefaultBrowserLayer

from collective.feedfiller.flaying.flayer import Flayer


class IFeedfillerLayer(IDefaultBrowserLayer):
    """Marks requests to a site that has the add-on installed."""


class IFlayer(Interface):
    """Finds the article in a page. `collective.feedfiller.Flayer` describes each method."""

    name = Attribute("What items record as their flayer.")

    def body(page: Any) -> Any:
        """The article, or None."""

    def author(page: Any) -> Any:
        """Who wrote it, or None."""

    def copyright(page: Any) -> Any:
        """Its copyright notice, or None."""


classImplements(Flayer, IFlayer)


class IFlayerRegistry(Interface):
    """The utility that knows which flayer serves which address."""

    def register(url: str, flayer: Any) -> None:
        """Serve a URL pattern with an object that provides IFlayer, or with its class."""

    def unregister(url: str) -> None:
        """Undo `register`."""

    def lookup(url: str) -> Any:
        """Return the flayer to try first for an address.

        For an item's link, this is called with the site set. For an address that turns up during
        the download, such as a redirect's target, it is called in another thread, with no site.
        """


class IFeedsContainer(Interface):
    """A folder that turns the entries of its feeds into items."""


class IFeedItem(Interface):
    """One entry of a feed."""


class IFeedItemConsumedEvent(IObjectEvent):
    """A feed's entry has become this item, or has updated it."""

    needs_fetching = Attribute("False if only a counter, a date or the like has changed.")


class IItemFilledEvent(IObjectEvent):
    """This item has been filled or refilled. Content rules hear only of the first time."""

    article = Attribute("The Article, as the flayers gave it.")


class IArticleChangedEvent(IObjectEvent):
    """A refill has changed this item's text, title, author, copyright or licence."""

    article = Attribute("The Article, as the flayers gave it.")


class IItemNotFilledEvent(IObjectEvent):
    """A try at filling this item has ended without an article. Its `fill_reason` says why."""
