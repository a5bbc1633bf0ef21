"""From files to rules, and from rules to a registry."""

from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from collective.feedfiller.errors import Refusal
from collective.feedfiller.flaying.registry import FlayerRegistry, Rank
from collective.feedfiller.flaying.rules.fivefilters import SiteConfig
from collective.feedfiller.flaying.rules.flayer import RuleFlayer
from collective.feedfiller.flaying.rules.format import define_rule
from collective.feedfiller.sharing.archives import files_at
from collective.feedfiller.sharing.definitions import (
    Collection,
    Definition,
    Mistake,
    collect,
    decoded,
)

_GLOBAL = "global"


def collect_rules(files: Mapping[str, bytes]) -> Collection:
    """The rules in .toml files, and in FiveFilters' .txt files for the hosts that those leave."""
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
    for file, config in configs.items():
        _add_config(collection, file, config, shared)
    return collection


def rules_at(path: Path) -> list[Definition]:
    """The rules in a file, a folder or an archive. One wrong rule refuses them all."""
    collection = collect_rules(files_at(path))
    if collection.mistakes:
        raise Refusal("\n".join(collection.faults()))
    return list(collection.definitions.values())


def register(registry: FlayerRegistry, definitions: Iterable[Definition], rank: Rank) -> None:
    for definition in definitions:
        registry.register(" ".join(definition.claims), RuleFlayer(definition), rank)


def _add_config(
    collection: Collection, file: str, config: SiteConfig, shared: SiteConfig | None
) -> None:
    host, left_out = _host(file), config.left_out
    if host == _GLOBAL:
        left_out = ["all but its strips and replacements, which go into the other rules"]
    elif "." not in host or host.startswith("fingerprint."):
        left_out = ["the whole file (it is not named after a host)"]
    elif not config.does_something:
        left_out = left_out or ["the whole file (it has nothing to apply)"]
    else:
        try:
            definition = define_rule(config.as_rule(host, shared))
        except Mistake as mistake:
            collection.mistakes[file] = str(mistake)
            return
        try:
            collection.add(file, definition)
        except Mistake:
            left_out = ["the whole file (another rule serves its host)"]
    if left_out:
        collection.left_out[file] = left_out


def _host(file: str) -> str:
    return PurePosixPath(file).stem.lower()
