"""A flayer's answers, in whatever form it gives them, as the values of an Article."""

from datetime import datetime
from typing import Any

import lxml.html
from lxml.html import HtmlElement

from collective.feedfiller.flaying.page import parse


def as_element(answer: Any) -> HtmlElement | None:
    if isinstance(answer, HtmlElement):
        return answer
    html = "".join(
        lxml.html.tostring(part, encoding="unicode", with_tail=False)
        if isinstance(part, HtmlElement)
        else str(part)
        for part in _parts(answer)
    )
    return parse(f"<body>{html}").find("body") if html else None


def as_names(answer: Any) -> tuple[str, ...]:
    lines = (" ".join(_text(part).split()) for part in _parts(answer))
    return tuple(dict.fromkeys(filter(None, lines)))


def as_text(answer: Any) -> str:
    return " ".join(as_names(answer))


def as_date(answer: Any) -> datetime | None:
    if isinstance(answer, datetime):
        return answer
    return datetime.fromisoformat(text) if (text := as_text(answer)) else None


def _parts(answer: Any) -> list[Any]:
    parts = answer if isinstance(answer, list | tuple) else [answer]
    return [part for part in parts if part is not None]


def _text(part: Any) -> str:
    if isinstance(part, HtmlElement):
        return part.text_content()
    return part.get_text() if hasattr(part, "get_text") else str(part)
