"""Changing a definition's text, with its comments and layout left as they are."""

from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit

from collective.feedfiller.definitions.definitions import parse_toml, tidy


def values_in(text: str) -> dict[str, list[str]]:
    """Each key that has text or a list of texts, even if the definition is not yet a valid one."""
    lists = {
        key.lower(): value if isinstance(value, list) else [value]
        for key, value in parse_toml(text).items()
    }
    return {key: texts for key, texts in lists.items() if all(isinstance(x, str) for x in texts)}


def with_values(text: str, values: Mapping[str, Sequence[str]]) -> str:
    """An empty list takes its key out. A key with dots, as in "fields.title", is in a table."""
    parse_toml(text)
    document: Any = tomlkit.parse(tidy(text))
    for path, texts in values.items():
        table, (*tables, key) = document, path.split(".")
        for name in tables:
            if not isinstance(table.get(name := _spelled(name, table)), dict):
                table[name] = tomlkit.table()
            table = table[name]
        key, written = _spelled(key, table), [_string(one) for one in dict.fromkeys(texts)]
        if len(written) > 1:
            table[key] = tomlkit.item(written).multiline(True)
        elif written:
            table[key] = written[0]
        elif key in table:
            del table[key]
    return tidy(tomlkit.dumps(document))


def _spelled(key: str, table: Any) -> str:
    return next((given for given in table if given.lower() == key), key)


def _string(text: str) -> Any:
    return tomlkit.string(text, literal='"' in text and "'" not in text and text.isprintable())
