"""What a shelf must know about the definitions on it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from urllib.parse import urlencode

from plone import api
from zope.component import getAllUtilitiesRegisteredFor
from zope.interface import Interface, implementer

from collective.feedfiller.definitions.definitions import Collection, Definition, Reader


class IKind(Interface):
    """Marks the utilities that are a `Kind`."""


@implementer(IKind)
@dataclass(frozen=True, eq=False)
class Kind:
    # In the plural, as in "rules".
    name: str
    title: str
    description: str
    # These two run in another process, so their modules should import no Plone.
    read: Reader
    collect: Callable[[Mapping[str, bytes]], Collection]
    # What a new definition starts from.
    example: str
    # By name, those that add-ons bring.
    packaged: dict[str, Definition] = field(default_factory=dict)
    # Called after each change to the shelf, in its transaction.
    on_change: Callable[[], None] | None = None

    def url(self, view: str = "", **query: object) -> str:
        """Of the table, or with `name` of one definition. `view` is for @@feedfiller-VIEW."""
        address = f"{api.portal.get().absolute_url()}/@@feedfiller-{view or self.name}"
        return f"{address}?{urlencode(query)}" if query else address


def kinds() -> list[Kind]:
    return list(getAllUtilitiesRegisteredFor(IKind))
