"""The directives of the feedfiller namespace."""

from pathlib import Path
from typing import Any

from zope import schema
from zope.configuration import fields
from zope.configuration.exceptions import ConfigurationError
from zope.interface import Interface

from collective.feedfiller.definitions.definitions import Definition
from collective.feedfiller.errors import Refusal
from collective.feedfiller.flaying.flayer import Flayer
from collective.feedfiller.flaying.registry import Rank, aliases, registry
from collective.feedfiller.flaying.rules.loading import register, rules_at
from collective.feedfiller.siterules.rules import RULES


class IFlayerDirective(Interface):
    """Serve some addresses with a flayer."""

    url = schema.Text(title="A URL pattern, or several with spaces between")
    class_ = fields.GlobalObject(title="A subclass of collective.feedfiller.Flayer")


def flayer(context: Any, url: str, class_: Any) -> None:
    if not (isinstance(class_, type) and issubclass(class_, Flayer)):
        raise ConfigurationError(f"{class_!r} is not a subclass of collective.feedfiller.Flayer")
    try:
        patterns = dict.fromkeys(aliases(url))
    except ValueError as error:
        raise ConfigurationError(str(error)) from None
    for pattern in map(str, patterns):
        context.action(
            discriminator=("feedfiller:flayer", pattern),
            callable=registry.register,
            args=(pattern, class_),
        )


class IRulesDirective(Interface):
    """Use the site rules and FiveFilters site configs in a folder."""

    directory = fields.Path(title="A folder, an archive or a file")


def rules(context: Any, directory: str) -> None:
    try:
        definitions = rules_at(Path(directory))
    except Refusal as refusal:
        raise ConfigurationError(f"{directory}: {refusal}") from None
    for definition in definitions:
        context.action(
            discriminator=("feedfiller:rule", definition.name), callable=_package, args=[definition]
        )


def _package(definition: Definition) -> None:
    RULES.packaged[definition.name] = definition
    register(registry, [definition], Rank.PACKAGED_RULE)
