"""A site's connectors."""

import time

from plone import api

from collective.feedfiller.definitions.definitions import Definition
from collective.feedfiller.definitionstore.kind import Kind
from collective.feedfiller.definitionstore.shelf import Shelf
from collective.feedfiller.definitionstore.watch import version_of
from collective.feedfiller.i18n import _
from collective.feedfiller.pipeline.results import Validators
from collective.feedfiller.queueing.desk import desk_of
from collective.feedfiller.queueing.subscriptions import Subscription
from collective.feedfiller.sources.connectors.description import (
    collect_connectors,
    define_connector,
)
from collective.feedfiller.sources.lines import connector_in

# For each definition that stands for a Python class, the class's dotted name.
CLASSES: dict[Definition, str] = {}


def definition_of(name: str) -> Definition | None:
    entry = Shelf(CONNECTORS).in_use().get(name)
    return entry.definition if entry else None


def followers() -> list[tuple[str, Subscription]]:
    """Each line that names a connector, in any folder, with that name."""
    desk = desk_of(api.portal.get())
    lines = ((connector_in(one.address), one) for one in (desk.subscriptions if desk else ()))
    return [(named.name, subscription) for named, subscription in lines if named]


def validators_of(definition: Definition | None) -> Validators:
    """A connector's pages are always read. What a poll remembers is the version that read them."""
    return Validators(digest=str(definition and version_of(definition)))


def poll_changed() -> None:
    """A connector that was added or mended is tried at once."""
    for name, subscription in followers():
        if subscription.last_seen() != validators_of(definition_of(name)):
            subscription.next_poll = time.time()


CONNECTORS = Kind(
    name="connectors",
    title=_("Connectors"),
    description=_(
        "A connector finds the entries of a site that has no feed. "
        "A folder follows one with the line connector:NAME among its feeds."
    ),
    read=define_connector,
    collect=collect_connectors,
    example="""name = "ministry"
url = "https://ministry.example/news"
items = "css:li.story"

[fields]
link = "css:a"
title = "css:h2"
""",
    on_change=poll_changed,
)
