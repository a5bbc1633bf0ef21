"""The GenericSetup step. A profile has each kind in a folder, as in feedfiller/rules/post.toml."""

from typing import Any

from collective.feedfiller.definitionstore.kind import kinds
from collective.feedfiller.definitionstore.shelf import Shelf
from collective.feedfiller.errors import Refusal


def import_definitions(context: Any) -> None:
    """Adds and replaces. It deletes nothing, and what it replaces stays as an earlier version."""
    for kind in kinds():
        folder = f"feedfiller/{kind.name}"
        if not context.isDirectory(folder):
            continue
        names = (
            n for n in context.listDirectory(folder) if not context.isDirectory(f"{folder}/{n}")
        )
        collection = kind.collect({name: context.readDataFile(name, folder) for name in names})
        Shelf(kind).take(collection, replace=True)
        if collection.mistakes:
            raise Refusal(f"{folder}: {' '.join(collection.faults())}")
        for remark in collection.omissions():
            context.getLogger("feedfiller").info(remark)


def export_definitions(context: Any) -> None:
    for kind in kinds():
        for name, text, _ in Shelf(kind).local():
            folder = f"feedfiller/{kind.name}"
            context.writeDataFile(f"{name}.toml", text.encode(), "text/plain", folder)
