"""Whether a connector's description is fit to be published."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from collective.feedfiller.definitions import parse_toml
from collective.feedfiller.sources.connectors.vocabulary import PLACE, checked_address
from collective.feedfiller.sources.privacy import Secrets


def holds_secret(text: str) -> bool:
    """Tell whether an address or a parameter in the description has a login or a token."""
    try:
        return bool(Secrets(*_addresses(parse_toml(text))))
    except ValueError:  # An address that cannot be read cannot be cleared.
        return True


def _addresses(table: dict[str, Any], top: bool = True) -> Iterator[str]:
    for key, value in table.items():
        if key.lower() == "parameters" and top:
            yield f"?{urlencode(value)}"
        elif isinstance(value, dict):
            yield from _addresses(value, top=False)
        elif key.lower() in ("url", "template") and isinstance(value, str):
            yield PLACE.sub("", checked_address(value) if top else value)
