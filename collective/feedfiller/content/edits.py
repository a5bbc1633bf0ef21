"""Writing an item's fields without overwriting an editor.

An item remembers a fingerprint of each value that we wrote. A field that differs from it is an
editor's, however it was changed.
"""

import re
from functools import lru_cache
from hashlib import blake2b
from html import unescape
from typing import Any

from Acquisition import aq_base
from plone.app.textfield.value import RichTextValue
from zope.annotation.interfaces import IAnnotations

from collective.feedfiller.markup import HEADINGS, TABLE_PARTS

KEY = "collective.feedfiller.written"

_TAG = re.compile(r"""</?(\w(?:[^">]++|"[^"]*+")*+)>""")
_NAME = re.compile(r"\w+")
_CHOSEN_ATTRIBUTES = re.compile(
    r'\b(?:alt|class|colspan|height|href|rowspan|src|style|title|width)="[^"]+"'
)
_BLOCKS = (*HEADINGS, *TABLE_PARTS, "hr", "blockquote", "ul", "ol", "li", "dl", "dd", "dt", "pre")
# Saving the edit form has the visual editor indent blocks and rewrite tags, even in a text that
# nobody touched. It also trims attributes, and drops marks around nothing.
_AS_SAVED = {name: f"¶<{name}>¶" for name in _BLOCKS}
_AS_SAVED |= dict.fromkeys(["p", "div", "br", "figure", "figcaption"], "¶")
_AS_SAVED |= {"b": "<strong>", "i": "<em>", "span": "", "tbody": ""}
_PADDED_QUOTE = re.compile(r'(?<!\s)(?:\s|&nbsp;)*+"(?:\s|&nbsp;)*')
_EMPTY = re.compile(r"<(strong|em|u|s|sub|sup|small|a)>([\s¶]*)<\1>")


def safe_html(html: str) -> RichTextValue | None:
    """Sanitized HTML as a field's value. Plone's own filter is skipped: it destroys MathML."""
    return RichTextValue(html, "text/html", "text/html") if html else None


def write(item: Any, **values: Any) -> list[str]:
    """Set each field that no editor has changed. Gives the names of those that now differ."""
    annotations = IAnnotations(item)
    written = dict(annotations.get(KEY, {}))
    changed = []
    for name, value in values.items():
        current = getattr(aq_base(item), name, None)
        if _plain(current) != _plain(value) and _fingerprint(current) == written.get(name, ""):
            setattr(item, name, value)
            written[name] = _fingerprint(value)
            changed.append(name)
    if changed:
        annotations[KEY] = written
    return changed


def edited(item: Any, *names: str) -> list[str]:
    written = IAnnotations(item).get(KEY, {})
    own = aq_base(item)
    return [name for name in names if _fingerprint(getattr(own, name)) != written.get(name, "")]


def release(item: Any, *names: str) -> None:
    """Let the next write replace these fields, whoever changed them."""
    annotations = IAnnotations(item)
    current = {name: _fingerprint(getattr(aq_base(item), name)) for name in names}
    annotations[KEY] = {**annotations.get(KEY, {}), **current}


def _plain(value: Any) -> Any:
    return (value.raw if isinstance(value, RichTextValue) else value) or None


def _fingerprint(value: Any) -> str:
    if isinstance(value, RichTextValue):
        pieces = _TAG.split(value.raw or "")
        pieces[1::2] = map(_as_saved, pieces[1::2])
        text = _EMPTY.sub(r"\2", unescape("".join(pieces)).replace("\ufeff", ""))
    elif isinstance(value, list | tuple):
        text = "¶".join(sorted(value))
    else:
        text = str(value or "")
    text = "¶".join(filter(None, (" ".join(block.split()) for block in text.split("¶"))))
    return text and blake2b(text.encode("utf-8", "replace"), digest_size=8).hexdigest()


@lru_cache(maxsize=256)
def _as_saved(tag: str) -> str:
    name = _NAME.findall(tag[:20])[0]
    chosen = sorted(_PADDED_QUOTE.sub('"', one) for one in _CHOSEN_ATTRIBUTES.findall(tag))
    return _AS_SAVED.get(name, f"<{name}>") + "".join(chosen) + "¶" * (name == "img")
