"""Full-text feeds for Plone. What is named here works without a site."""

from collective.feedfiller.flaying import flay
from collective.feedfiller.flaying.article import Article
from collective.feedfiller.flaying.flayer import Flayer

__all__ = ["Article", "Flayer", "flay"]
