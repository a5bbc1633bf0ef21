"""Which flayers serve which addresses."""

from enum import IntEnum

from collective.feedfiller.flaying.automatic import AutomaticFlayer
from collective.feedfiller.flaying.flayer import Flayer
from collective.feedfiller.flaying.patterns import UrlPattern, covering
from collective.feedfiller.flaying.wholebody import WholeBodyFlayer


class Rank(IntEnum):
    """Of two flayers for one pattern, the lower rank goes first."""

    LOCAL_RULE = 1
    CODE = 2
    PACKAGED_RULE = 3
    SUBSCRIBED_RULE = 4
    BUILT_IN = 5


class FlayerRegistry:
    def __init__(self) -> None:
        self._flayers: dict[UrlPattern, dict[Rank, Flayer]] = {}
        self._depth = 0
        # Tells whoever keeps a copy that it is out of date.
        self.changes = 0

    def register(self, url: str, flayer: type[Flayer] | Flayer, rank: Rank = Rank.CODE) -> None:
        """Serve `url`, one pattern or several aliases with spaces between, with `flayer`."""
        instance = flayer() if isinstance(flayer, type) else flayer
        if not isinstance(instance, Flayer):
            raise TypeError(f"{flayer!r} is not a subclass of collective.feedfiller.Flayer")
        self.changes += 1
        for pattern in aliases(url):
            # A new dict each time, because copies of this registry share the old one.
            self._flayers[pattern] = {**self._flayers.get(pattern, {}), rank: instance}
            self._depth = max(self._depth, len(pattern.path))

    def unregister(self, url: str, rank: Rank = Rank.CODE) -> None:
        self.changes += 1
        for pattern in aliases(url):
            ranked = self._flayers.get(pattern, {})
            self._flayers[pattern] = {other: ranked[other] for other in ranked if other != rank}

    def lookup(self, url: str) -> Flayer:
        return self.chain(url)[0]

    def chain(self, url: str) -> list[Flayer]:
        """Every flayer that serves `url`, in the order in which they are tried."""
        found = (
            flayer
            for pattern in covering(url, self._depth)
            for _, flayer in sorted(self._flayers.get(pattern, {}).items())
        )
        return [*dict.fromkeys(found), WholeBodyFlayer()]

    def copy(self) -> "FlayerRegistry":
        twin = FlayerRegistry()
        twin._flayers, twin._depth = dict(self._flayers), self._depth
        return twin


def aliases(url: str) -> list[UrlPattern]:
    return [UrlPattern.parse(alias) for alias in url.split() or [url]]


registry = FlayerRegistry()
registry.register("*", AutomaticFlayer, Rank.BUILT_IN)
