"""Entries from sources that are no feed: described in TOML, built in, or written in Python."""

from collective.feedfiller.sources.connectors.base import (
    Connector,
    EventConnector,
    Follow,
    Section,
    SourcePage,
)

__all__ = ["Connector", "EventConnector", "Follow", "Section", "SourcePage"]
