"""Helpers for testing flayers and add-ons.

`check_flayer` and the publisher need no Plone. The layers `FIXTURE`, `INTEGRATION_TESTING` and
`FUNCTIONAL_TESTING` need the `testing` extra, and are imported only when they are asked for.
"""

from importlib import import_module
from typing import Any

from collective.feedfiller.testing.pages import check_flayer
from collective.feedfiller.testing.publisher import Publisher, publishing, rss, story

__all__ = ["Publisher", "check_flayer", "publishing", "rss", "story"]


def __getattr__(name: str) -> Any:
    if name not in ("FIXTURE", "INTEGRATION_TESTING", "FUNCTIONAL_TESTING"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.layers"), name)
