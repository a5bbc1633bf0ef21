"""From files to rules, and from rules to a registry."""

from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from collective.feedfiller.definitions import (
    Collection,
    Definition,
    Mistake,
    collect,
    decoded,
    is_connector_file,
)
from collective.feedfiller.definitions.archives import files_at
from collective.feedfiller.flaying.registry import FlayerRegistry, Rank
from collective.feedfiller.flaying.rules.fivefilters import SiteConfig
from collective.feedfiller.flaying.rules.flayer import RuleFlayer
from collective.feedfiller.flaying.rules.format import define_rule
from collective.feedfiller.reasons import Reason

_GLOBAL = "global"
# Of more site configs than this, nobody has tried each, and many will be stale.
_HAND_PICKED = 20


def collect_rules(files: Mapping[str, bytes]) -> Collection:
    """Return the rules in .toml files, and in FiveFilters' .txt files for other hosts."""
    files = {file: content for file, content in files.items() if not is_connector_file(file)}
    collection = collect(files, define_rule)
    configs = {}
    # "www.host.txt" goes last, because "host.txt" serves the same addresses.
    for file in sorted(files, key=lambda file: (_host(file).startswith("www."), file)):
        if file.lower().endswith(".txt"):
            try:
                configs[file] = SiteConfig(decoded(files[file]))
            except Mistake as mistake:
                collection.mistakes[file] = str(mistake)
    shared = next((config for file, config in configs.items() if _host(file) == _GLOBAL), None)
    verify = "text" if len(configs) > _HAND_PICKED else "length"
    for file, config in configs.items():
        try:
            if left_out := _add_config(collection, file, config, shared, verify):
                collection.left_out[file] = left_out
        except Mistake as mistake:
            collection.mistakes[file] = str(mistake)
    return collection


def rules_at(path: Path) -> list[Definition]:
    """Return the rules in a file, a folder or an archive. One wrong rule refuses them all."""
    return list(collect_rules(files_at(path)).checked().definitions.values())


def register(registry: FlayerRegistry, definitions: Iterable[Definition], rank: Rank) -> None:
    """Register a flayer for each rule, under the rule's URL patterns."""
    for definition in definitions:
        registry.register(" ".join(definition.claims), RuleFlayer(definition), rank)


def _add_config(
    collection: Collection, file: str, config: SiteConfig, shared: SiteConfig | None, verify: str
) -> list[str]:
    """Gives what was left out."""
    if (host := _host(file)) == _GLOBAL:
        return [
            Reason(
                "only_strips_taken",
                "all but its strips and replacements, which go into the other rules",
            )
        ]
    if not ("." in host or host == "localhost") or host.startswith("fingerprint."):
        return [Reason("file_not_for_a_host", "the whole file (it is not named after a host)")]
    if not config.does_something:
        return config.left_out or [
            Reason("file_does_nothing", "the whole file (it has nothing to apply)")
        ]
    definition = define_rule(config.as_rule(host, shared, verify))
    if definition.name in collection.definitions or definition.claims[0] in collection.owners:
        return [Reason("file_host_served", "the whole file (another rule serves its host)")]
    collection.add(file, definition)
    return config.left_out


def _host(file: str) -> str:
    return PurePosixPath(file).stem.lower()
