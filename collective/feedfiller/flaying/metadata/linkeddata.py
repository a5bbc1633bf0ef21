"""A page's JSON-LD."""

import json
from typing import Any

from lxml.html import HtmlElement

Thing = dict[str, Any]
_HOLDERS = ("@graph", "mainEntity", "mainEntityOfPage")


def read_linked_data(tree: HtmlElement) -> list[Thing]:
    """The top-level objects, the members of graphs and the main entities, in the page's order."""
    scripts = (tag for tag in tree.iter("script") if "ld+json" in tag.get("type", "").lower())
    waiting = [_parsed(script.text or "") for script in scripts][::-1]
    things = []
    while waiting:
        value = waiting.pop()
        if isinstance(value, list):
            waiting += reversed(value)
        elif isinstance(value, dict):
            things.append(value)
            waiting += (value[key] for key in _HOLDERS if key in value)
    return things


def _parsed(source: str) -> Any:
    try:
        return json.loads(source, strict=False)
    except (ValueError, RecursionError):
        return None
