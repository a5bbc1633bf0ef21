"""The directives of the feedfiller namespace."""

from typing import Any

from zope import schema
from zope.configuration.exceptions import ConfigurationError
from zope.configuration.fields import GlobalObject
from zope.interface import Interface

from collective.feedfiller.flaying.flayer import Flayer
from collective.feedfiller.flaying.registry import aliases, registry


class IFlayerDirective(Interface):
    """Serve some addresses with a flayer."""

    url = schema.Text(title="A URL pattern, or several with spaces between")
    class_ = GlobalObject(title="A subclass of collective.feedfiller.Flayer")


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
