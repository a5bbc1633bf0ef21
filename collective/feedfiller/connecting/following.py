"""What a poll of a folder's line takes from the site, and what it leaves there."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any
from uuid import uuid4

from BTrees.OOBTree import OOBTree
from zope.annotation.interfaces import IAnnotations

from collective.feedfiller.connecting.connectors import (
    CLASSES,
    CONNECTORS,
    definition_of,
    first_name_of,
    validators_of,
)
from collective.feedfiller.definitions import Definition
from collective.feedfiller.definitionstore.health import HealthLog, Use
from collective.feedfiller.errors import PassingFault
from collective.feedfiller.pipeline.results import Order, Poll
from collective.feedfiller.queueing.subscriptions import Subscription
from collective.feedfiller.sources.connectors.known import keys_in
from collective.feedfiller.sources.identity import key_of
from collective.feedfiller.sources.lines import NamedConnector, connector_in

KEY = "collective.feedfiller.known"


class Following:
    """One line of a folder's feeds, during a poll."""

    def __init__(self, subscription: Subscription) -> None:
        self.named = connector_in(subscription.address)
        self.definition: Definition | None = None
        self.label = str(NamedConnector(first_name_of(self.named.name))) if self.named else ""
        # With another choice of sections, or after a rename, it is the same source.
        self.source = key_of(self.label) if self.named else subscription.source

    def order(self, folder: Any) -> Order:
        """Return what the poll needs from the site: the known entries, and any connector."""
        self._use(folder)
        trees = IAnnotations(folder).get(KEY, {})
        known = (trees.get(part, {}).values() for part in (self._taken, self._passed_over))
        return self.with_connector(Order(known="".join(map("".join, known))))

    def _use(self, folder: Any) -> None:
        # What the filters passed over is known only while they stay as they are.
        limit: tuple[str, ...] = ("", str(folder.retention_days)) if folder.retention_days else ()
        limit += ("", "article") if folder.filter_on == "article" else ()
        filters = key_of(*(folder.keep or ()), "", *(folder.skip or ()), *limit)
        self._taken, self._passed_over = (self.source, ""), (self.source, filters)

    def with_connector(self, order: Order) -> Order:
        """Return `order` with the connector that the line names, if it does."""
        if self.named is None:
            return order
        self.definition = definition_of(self.named.name)
        if self.definition is None:
            return order
        text, factory = self.definition.text, CLASSES.get(self.definition, "")
        return replace(order, description=text, factory=factory, sections=self.named.sections)

    def learn(self, folder: Any, learned: str, passed_over: set[str]) -> None:
        """Remember the keys that the poll has dealt with, so that the next one skips them."""
        if keys := set(keys_in(learned)):
            trees = IAnnotations(folder).setdefault(KEY, OOBTree())
            _add(trees.setdefault(self._taken, OOBTree()), keys - passed_over)
            _add(trees.setdefault(self._passed_over, OOBTree()), keys & passed_over)

    def learn_as_taken(self, folder: Any, keys: Iterable[str]) -> None:
        """Note that an entry that a poll has passed over has become an item after all."""
        self._use(folder)
        passed_over = IAnnotations(folder).get(KEY, {}).get(self._passed_over, {})
        self.learn(folder, "".join(k for k in keys if k in passed_over.get(k[:3], "")), set())

    def watch(self, result: Poll) -> Poll:
        """Count a connector's poll as a hit or a miss, and say which version made it."""
        if self.definition is None:
            return result
        # A server that is down says nothing of the connector.
        is_current = self.definition == definition_of(self.definition.name)
        if is_current and not isinstance(result.refusal, PassingFault):
            report = result.report
            facts = (report.entries, *report.remarks, *filter(None, [report.trouble]))
            use = Use(uuid4().hex, str(result.refusal or ""), facts)
            HealthLog(CONNECTORS).record(self.definition, use)
        return replace(result, validators=validators_of(self.definition))


def _add(tree: OOBTree, keys: Iterable[str]) -> None:
    """Keys that start alike share a text, so a poll reads few objects and writes small ones."""
    groups = defaultdict(list)
    for key in keys:
        groups[key[:3]].append(key)
    for start, group in groups.items():
        kept = tree.get(start, "")
        if new := "".join(key for key in group if key not in kept):
            tree[start] = kept + new
