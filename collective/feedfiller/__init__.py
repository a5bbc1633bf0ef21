"""Full-text feeds for Plone. What is named here works without a site."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collective.feedfiller.flaying import Article, Flayer, flay

__all__ = ["Article", "Flayer", "flay"]


def __getattr__(name: str) -> Any:
    # Only when asked for: every process imports this package, and many never flay a page.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from collective.feedfiller import flaying

    return getattr(flaying, name)
