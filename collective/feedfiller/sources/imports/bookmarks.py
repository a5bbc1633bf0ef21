"""Reads a browser's bookmarks, Pocket's HTML export, and wallabag's JSON export."""

import json
import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any

from collective.feedfiller.dates import read_date
from collective.feedfiller.errors import Refusal
from collective.feedfiller.flaying.sanitizer import sanitize
from collective.feedfiller.reasons import Reason, in_line
from collective.feedfiller.sources.imports.records import (
    Record,
    encodable,
    left_out,
    listed,
    one_line,
)
from collective.feedfiller.sources.imports.tables import tags_in

_BOOKMARKS = re.compile(r"NETSCAPE-Bookmark-file|<title>Pocket Export|<DT><(?:A|H3)\b")
# What wallabag stores in place of an article that it could not get.
_NO_CONTENT = "wallabag can't retrieve contents"


def is_bookmarks(text: str) -> bool:
    """Tell whether this HTML is a list of bookmarks, and no saved page."""
    return bool(_BOOKMARKS.search(text, endpos=2000))


def read_bookmarks(text: str) -> Iterator[Record]:
    """Yield a record for each link in a bookmarks file."""
    (parser := _Links()).feed(text)
    for line, attributes, words in parser.links:
        title, tags = one_line("".join(words)), tags_in(attributes.get("tags") or "")
        link = attributes.get("href") or ""
        yield _bookmark(in_line(line), link, title="" if title == link else title, tags=tags)


def read_json(text: str) -> Iterator[Record]:
    """Yield a record for each object that has a `url` or a `uri`. Raises a Refusal."""
    try:
        waiting = [json.loads(text)]
    except (ValueError, RecursionError) as error:
        raise Refusal(
            Reason("json_invalid", "The file is not valid JSON: ${cause}.", cause=error)
        ) from None
    number = 0
    while waiting:
        if isinstance(value := waiting.pop(), list):
            waiting += reversed(value)
        elif isinstance(value, dict):
            if "url" in value or "uri" in value:
                number += 1
                yield _from_json(Reason("entry", "Entry ${number}", number=str(number)), value)
            else:
                waiting += reversed(value.values())


def _from_json(place: str, saved: dict[str, Any]) -> Record:
    link, content = str(saved.get("url") or saved.get("uri") or ""), saved.get("content")
    has_text = isinstance(content, str) and _NO_CONTENT not in content
    tags = saved.get("tags")
    return _bookmark(
        place,
        link,
        title=one_line(saved.get("title") or saved.get("name")),
        tags=tags_in(tags) if isinstance(tags, str) else _names(tags),
        body=sanitize(encodable(content), link) if has_text else "",
        author=", ".join(_names(saved.get("published_by"))),
        published=read_date(one_line(saved.get("published_at"))),
    )


def _names(values: Any) -> tuple[str, ...]:
    listed = values if isinstance(values, list) else ()
    names = (one_line(one.get("label") if isinstance(one, dict) else one) for one in listed)
    return tuple(dict.fromkeys(filter(None, names)))


def _bookmark(place: str, link: str, **told: Any) -> Record:
    if not link.strip().lower().startswith(("http://", "https://")):
        return left_out(
            place, link, Reason("not_a_page_address", "It is not the address of a web page.")
        )
    return listed(place, link, **told)


class _Links(HTMLParser):
    """These files close no <DT>, so a tree of one would be too deep for lxml."""

    def __init__(self) -> None:
        super().__init__()
        self.links: list[tuple[int, dict[str, str | None], list[str]]] = []
        self.is_in_a_link = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("a", "dt", "dd"):
            self.is_in_a_link = tag == "a"
        if tag == "a":
            wanted = {name: value for name, value in attrs if name in ("href", "tags")}
            self.links.append((self.getpos()[0], wanted, []))

    def handle_endtag(self, tag: str) -> None:
        self.is_in_a_link &= tag != "a"

    def handle_data(self, data: str) -> None:
        if self.is_in_a_link:
            self.links[-1][2].append(data)
