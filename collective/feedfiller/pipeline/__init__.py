"""Fetching and flaying put together, the same for the site and the command line."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collective.feedfiller.pipeline.pipeline import Pipeline

__all__ = ["Pipeline"]


def __getattr__(name: str) -> "type[Pipeline]":
    # Only when asked for: worker processes import this package, and have no use for aiohttp.
    if name != "Pipeline":
        raise AttributeError(name)
    from collective.feedfiller.pipeline.pipeline import Pipeline

    return Pipeline
