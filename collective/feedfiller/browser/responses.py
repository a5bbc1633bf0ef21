"""The kinds of answer that several views give."""

import json
from typing import Any

from collective.feedfiller.i18n import translated


def as_text(request: Any, message: str) -> str:
    """Answer with one line of plain text, in the reader's language."""
    request.response.setHeader("Content-Type", "text/plain; charset=utf-8")
    return translated(message) + "\n"


def bad_request(request: Any, message: str) -> str:
    """Answer 400, and say why. Plone's error page would hide the text of a BadRequest."""
    request.response.setStatus(400)
    return as_text(request, message)


def as_json(request: Any, answer: Any) -> str:
    """Answer a page's script, in the reader's language."""
    request.response.setHeader("Content-Type", "application/json")
    return json.dumps(translated(answer))


def hide_portlets(request: Any) -> None:
    """Give a page the whole width."""
    request.set("disable_plone.leftcolumn", True)
    request.set("disable_plone.rightcolumn", True)
