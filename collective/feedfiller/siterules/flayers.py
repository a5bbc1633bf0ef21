"""The flayers of the current site."""

from zope.component.hooks import getSite
from zope.interface import implementer

from collective.feedfiller.definitionstore.shelf import Shelf
from collective.feedfiller.flaying.flayer import Flayer
from collective.feedfiller.flaying.registry import FlayerRegistry, Rank, registry
from collective.feedfiller.interfaces import IFlayerRegistry
from collective.feedfiller.settings import setting
from collective.feedfiller.siterules.rules import RULES, Norms, SiteFlayers, register_rules

# By site, its last registry, and the state of all that went into it.
_built: dict[tuple[str, ...], tuple[tuple, FlayerRegistry]] = {}


def site_flayers() -> SiteFlayers:
    """It holds nothing persistent, so another thread may use it."""
    shelf, automatic = Shelf(RULES), setting("automatic_flayer")
    state = shelf.revision, registry.changes, automatic
    built = _built.get(shelf.site_path)
    if built is None or built[0] != state:
        flayers = registry.copy()
        if not automatic:
            flayers.unregister("*", Rank.BUILT_IN)
        register_rules(flayers, shelf.in_use())
        built = _built[shelf.site_path] = state, flayers
    return SiteFlayers(built[1], Norms())


@implementer(IFlayerRegistry)
class FlayerRegistryUtility:
    def register(self, url: str, flayer: type[Flayer] | Flayer) -> None:
        registry.register(url, flayer)

    def unregister(self, url: str) -> None:
        registry.unregister(url)

    def lookup(self, url: str) -> Flayer:
        return (registry if getSite() is None else site_flayers()).lookup(url)
