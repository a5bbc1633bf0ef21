"""The raw pages as a web archive. Each record is zipped by itself, so they can be joined."""

import json
from datetime import UTC
from http.client import responses
from importlib.metadata import version
from io import BytesIO
from typing import Any

from warcio import StatusAndHeaders, WARCWriter

from collective.feedfiller.content import rawpages
from collective.feedfiller.fetching.response import Response

VERSION = "1.1"
# They describe the bytes on the wire, but a stored page has been unzipped.
_WIRE_HEADERS = ("content-encoding", "content-length", "transfer-encoding")


def opening() -> bytes:
    """Return the record that says what made the archive."""
    writer = WARCWriter(out := BytesIO(), warc_version=VERSION)
    about = {
        "software": f"collective.feedfiller/{version('collective.feedfiller')}",
        "format": f"WARC File Format {VERSION}",
    }
    writer.write_record(writer.create_warcinfo_record("", about))
    return out.getvalue()


def entry(item: Any) -> bytes:
    """Return a response record for each of the item's stored pages."""
    writer = WARCWriter(out := BytesIO(), warc_version=VERSION)
    for page in rawpages.read(item):
        record = writer.create_warc_record(
            page.url,
            "response",
            payload=BytesIO(page.content),
            length=len(page.content),
            http_headers=_http_headers(page),
            warc_headers_dict={
                "WARC-Date": f"{page.fetched.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
                "Feedfiller-Complete": json.dumps(item.complete),
            },
        )
        writer.write_record(record)
    return out.getvalue()


def _http_headers(page: Response) -> StatusAndHeaders:
    headers = [
        (f"X-Archive-Orig-{name}" if name.lower() in _WIRE_HEADERS else name, value)
        for name, value in page.headers
    ]
    headers.append(("Content-Length", str(len(page.content))))
    return _HeadersAsSent(f"{page.status} {responses.get(page.status, '')}", headers, "HTTP/1.1")


class _HeadersAsSent(StatusAndHeaders):
    """warcio rewrites a header that is not ASCII, charset and all, and fails on such a name."""

    def to_ascii_bytes(self, filter_func: Any = None) -> bytes:
        return f"{self.to_str(filter_func)}\r\n".encode(errors="surrogateescape")
