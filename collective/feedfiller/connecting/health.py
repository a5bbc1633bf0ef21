"""Connectors that have stopped finding entries."""

from collective.feedfiller.connecting.shelf import CONNECTORS
from collective.feedfiller.definitionstore.watch import Health, Watch


def broken_connectors() -> list[Health]:
    """Each has a `name`, a `problem` and a `url`."""
    return Watch(CONNECTORS).broken()
