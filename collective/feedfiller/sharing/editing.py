"""Changing a definition's text, with its comments and layout left as they are."""

from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit

from collective.feedfiller.sharing.definitions import parse_toml, tidy


def values_in(text: str) -> dict[str, list[str]]:
    """Each key that has text or a list of texts, even if the definition is not yet a valid one."""
    lists = {
        key.lower(): value if isinstance(value, list) else [value]
        for key, value in parse_toml(text).items()
    }
    return {key: texts for key, texts in lists.items() if all(isinstance(x, str) for x in texts)}


def with_values(text: str, values: Mapping[str, Sequence[str]]) -> str:
    """An empty list takes its key out."""
    parse_toml(text)
    document: Any = tomlkit.parse(tidy(text))
    spelled = {key.lower(): key for key in document}
    for key, texts in values.items():
        written = [_string(one) for one in dict.fromkeys(texts)]
        if len(written) > 1:
            document[spelled.get(key, key)] = tomlkit.item(written).multiline(True)
        elif written:
            document[spelled.get(key, key)] = written[0]
        elif key in spelled:
            del document[spelled[key]]
    return tidy(tomlkit.dumps(document))


def _string(text: str) -> Any:
    return tomlkit.string(text, literal='"' in text and "'" not in text and text.isprintable())
