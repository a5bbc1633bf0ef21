"""Cutting scripts, styles, drawings and large menus from a page's source, to parse less of it."""

import re

from stringzilla import find, rfind

_START = re.compile(rb"<(script|style|svg|nav|header)[\s>]")
_SCRIPT_TO_READ = re.compile(rb"[^>]{0,300}(?:ld\+json|LD\+JSON|ld&#|math/tex)")
# A smaller menu may lead to the next page, or name the author.
_SMALLEST_MENU, _FEWEST_LINKS = 2000, 10
_NOT_ONLY_A_MENU = (
    *(b"<h1", b"<main", b"<article", b"<time", b"<figure", b"author", b"byline", b"headline"),
    *(
        b"pagina",
        b"pager",
        b'"next"',
    ),
    *("©".encode(), b"&copy", b"&#169", b"&#xA9", b"&#xa9", b"opyright", b"eserved", b"commons"),
)


def trimmed(html: bytes) -> bytes:
    """Return `html` with those elements emptied that the built-in flayers would not read."""
    parts: list[bytes] = []
    copied = searched = 0
    unclosed = set()
    while start := _START.search(html, searched):
        name, searched = start[1], start.end()
        if name in unclosed or (end := find(html, b"</" + name, searched)) < 0:
            unclosed.add(name)
        elif name == b"script" and _SCRIPT_TO_READ.match(html, searched - 1):
            searched = end
        # With a second start tag before the end tag, the first may be in a comment or attribute.
        elif (other := rfind(html, b"<" + name, searched, end)) >= 0:
            searched = other
        elif name not in (b"nav", b"header") or _is_large_menu(html, searched, end):
            parts += html[copied : searched - 1], b">"
            copied = searched = end
    return b"".join([*parts, html[copied:]])


def _is_large_menu(html: bytes, start: int, end: int) -> bool:
    is_large = end - start > _SMALLEST_MENU
    if not is_large or any(find(html, hint, start, end) >= 0 for hint in _NOT_ONLY_A_MENU):
        return False
    return html.count(b"<a ", start, end) >= _FEWEST_LINKS
