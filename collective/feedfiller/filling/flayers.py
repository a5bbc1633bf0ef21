"""The flayers of the current site."""

from zope.component.hooks import getSite
from zope.interface import implementer

from collective.feedfiller.flaying.flayer import Flayer
from collective.feedfiller.flaying.registry import FlayerRegistry, Rank, registry
from collective.feedfiller.interfaces import IFlayerRegistry
from collective.feedfiller.settings import setting


def site_flayers() -> FlayerRegistry:
    """A copy that holds nothing persistent, so that another thread may use it."""
    flayers = registry.copy()
    if getSite() is not None and not setting("automatic_flayer"):
        flayers.unregister("*", Rank.BUILT_IN)
    return flayers


@implementer(IFlayerRegistry)
class FlayerRegistryUtility:
    def register(self, url: str, flayer: type[Flayer] | Flayer) -> None:
        registry.register(url, flayer)

    def unregister(self, url: str) -> None:
        registry.unregister(url)

    def lookup(self, url: str) -> Flayer:
        return site_flayers().lookup(url)
