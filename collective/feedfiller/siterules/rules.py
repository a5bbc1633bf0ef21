"""The shelf of site rules, and the flayers that it gives."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from collective.feedfiller.definitions.definitions import Definition
from collective.feedfiller.definitionstore.kind import Kind
from collective.feedfiller.definitionstore.shelf import Entry, Origin, Shelf
from collective.feedfiller.definitionstore.watch import version_of
from collective.feedfiller.flaying.flayer import Flayer
from collective.feedfiller.flaying.registry import FlayerRegistry, Rank
from collective.feedfiller.flaying.rules.flayer import RuleFlayer
from collective.feedfiller.flaying.rules.format import define_rule
from collective.feedfiller.flaying.rules.judgement import Norm
from collective.feedfiller.flaying.rules.loading import collect_rules, register
from collective.feedfiller.i18n import _

RULES = Kind(
    name="rules",
    title=_("Site rules"),
    description=_(
        "A rule says where a site's pages have their article. "
        "The quickest way to one is “Teach this site” on any of that site's items."
    ),
    read=define_rule,
    collect=collect_rules,
    example="""url = "post.example/news"
body = ["css:article .story", "css:main"]
author = "css:.byline"
strip = ["css:.related"]
""",
)
# A packaged rule is in the registry from the start.
_RANKS = {Origin.LOCAL: Rank.LOCAL_RULE, Origin.SUBSCRIBED: Rank.SUBSCRIBED_RULE}


def register_rules(registry: FlayerRegistry, entries: Mapping[str, Entry]) -> None:
    for origin, rank in _RANKS.items():
        register(
            registry, (one.definition for one in entries.values() if one.origin == origin), rank
        )


class Norms:
    """What each rule usually gives. It seldom changes, and holds nothing persistent."""

    def __init__(self) -> None:
        self._rows: dict[str, tuple] = Shelf(RULES).read("notes", {}).get("norms", {})

    def of(self, definition: Definition) -> Norm:
        version, *values = self._rows.get(definition.name, [None])
        return Norm(*values) if version == version_of(definition) else Norm()

    def put(self, definition: Definition, norm: Norm) -> None:
        row = version_of(definition), norm.usual_length, norm.repeated
        # A new dict, because other threads may be reading the old one.
        self._rows = Shelf(RULES).store()["notes"]["norms"] = self._rows | {definition.name: row}


@dataclass(frozen=True)
class SiteFlayers:
    """A registry whose rules know their norms."""

    registry: FlayerRegistry
    norms: Norms

    def chain(self, url: str) -> list[Flayer]:
        return [
            replace(one, norm=self.norms.of(one.definition)) if type(one) is RuleFlayer else one
            for one in self.registry.chain(url)
        ]

    def lookup(self, url: str) -> Flayer:
        return self.chain(url)[0]

    def rule_for(self, url: str) -> Definition | None:
        rules = (one for one in self.registry.chain(url) if isinstance(one, RuleFlayer))
        return next((rule.definition for rule in rules), None)
