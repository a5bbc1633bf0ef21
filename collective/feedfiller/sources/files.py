"""A source's document on disk, so that a large one is never in memory as a whole."""

import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from enum import StrEnum
from gzip import BadGzipFile, GzipFile
from itertools import chain, islice
from pathlib import Path
from typing import Any

from lxml import etree
from w3lib.encoding import html_to_unicode

from collective.feedfiller.errors import PassingFault, too_large
from collective.feedfiller.limits import LIMITS, Limits
from collective.feedfiller.sources import xmltree
from collective.feedfiller.sources.documents import text_of

CHUNK_BYTES = 32 * 1024
_ROOT = re.compile(r"<!--.*?(?:-->|\Z)|<(?:[\w.-]+:)?([\w.-]+)[\s>/]", re.DOTALL)


class Kind(StrEnum):
    SITEMAP = "sitemap"
    OPENSEARCH = "opensearch"
    OTHER = "other"


def kind_of(start: bytes) -> Kind:
    tags = _ROOT.finditer(html_to_unicode("", start)[1])
    match next((tag[1].lower() for tag in tags if tag[1]), ""):
        case "urlset" | "sitemapindex":
            return Kind.SITEMAP
        case "opensearchdescription":
            return Kind.OPENSEARCH
    return Kind.OTHER


@dataclass(frozen=True)
class SourceFile:
    """The file may be gzipped."""

    path: str
    url: str
    content_type: str = ""
    limits: Limits = LIMITS

    def start(self) -> bytes:
        return next(self.chunks(self.limits.stream_bytes), b"")

    def kind(self) -> Kind:
        return kind_of(self.start())

    def content(self) -> bytes:
        return b"".join(self.chunks(self.limits.feed_bytes))

    def text(self) -> str:
        return text_of(self.content(), self.content_type, self.limits)

    def chunks(self, limit: int) -> Iterator[bytes]:
        size = 0
        try:
            with ExitStack() as stack:
                file: Any = stack.enter_context(Path(self.path).open("rb"))
                # Twice, for a .gz file that its server zips again.
                for _ in range(2):
                    if file.peek(2).startswith(b"\x1f\x8b"):
                        file = stack.enter_context(GzipFile(fileobj=file))
                while chunk := file.read(CHUNK_BYTES):
                    if (size := size + len(chunk)) > limit:
                        raise too_large(limit)
                    yield chunk
        except (BadGzipFile, EOFError, zlib.error):
            raise PassingFault("The compressed content is damaged or incomplete.") from None

    def elements(self, *names: str) -> Iterator[etree._Element]:
        """The XML elements with these local names. Each is emptied when the next is asked for."""
        wanted, given = {name.lower() for name in names}, 0
        try:
            for element in _streamed(self.chunks(self.limits.stream_bytes), wanted):
                yield element
                given += 1
        except etree.XMLSyntaxError:
            # Only a whole document can be mended.
            tree = xmltree.parse(self.text(), self.limits)
            found = (node for node in tree.iter("*") if xmltree.local_name(node) in wanted)
            yield from islice(found, given, None)


def _streamed(chunks: Iterator[bytes], names: set[str]) -> Iterator[etree._Element]:
    parser = etree.XMLPullParser(
        ("start", "end"), resolve_entities="internal", remove_comments=True, remove_pis=True
    )
    held = None
    # Many servers send a blank line before the XML declaration.
    for chunk in chain([next(chunks, b"").lstrip()], chunks, [None]):
        parser.close() if chunk is None else parser.feed(chunk)
        for event, element in parser.read_events():
            if event == "start":
                if held is None and xmltree.local_name(element) in names:
                    held = element
                continue
            if element is held:
                yield element
                held = None
            if held is None:
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
