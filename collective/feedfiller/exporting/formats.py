"""Each format, as the bytes that open it and the bytes for one item."""

import codecs
import csv
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from http.client import responses
from importlib.metadata import version
from io import BytesIO, StringIO
from itertools import zip_longest
from typing import Any, NamedTuple

from warcio import StatusAndHeaders, WARCWriter

from collective.feedfiller.cli.output import json_line
from collective.feedfiller.content import rawpages
from collective.feedfiller.exporting.records import record_of
from collective.feedfiller.fetching.response import Response

CSV_FIELDS = (
    *("title", "published", "source", "author", "language", "tags", "teaser", "copyright"),
    *("license", "mining_reservation", "feed", "fields", "duplicate_of", "url", "link"),
    *("final_url", "canonical_url", "image_url", "fill_status", "fill_reason", "flayer"),
    *("edited", "arrived", "fetched", "raw_sha256", "text"),
)
# Excel spills a cell of more than 32,767 UTF-16 units into the next rows.
CELL_UNITS = 32_000
WARC_VERSION = "1.1"
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
# They describe the bytes on the wire, but a stored page has been unzipped.
_WIRE_HEADERS = ("content-encoding", "content-length", "transfer-encoding")


class Format(NamedTuple):
    extension: str
    content_type: str
    # Needed on each item, besides the permission to see it.
    permission: str
    opening: Callable[[], bytes]
    entry: Callable[[Any], bytes]


def _json_entry(item: Any) -> bytes:
    return f"{json_line(record_of(item))}\n".encode(errors="replace")


def _csv_opening() -> bytes:
    """Without the byte order mark, Excel does not read the file as UTF-8."""
    return "\ufeff".encode() + csv_row(["id", "part", *CSV_FIELDS])


def _csv_entry(item: Any) -> bytes:
    """What does not fit its cell goes on in further rows, which have the same id."""
    record = record_of(item)
    record["tags"] = ", ".join(record["tags"])
    record["fields"] = json_line(record["fields"]) if record["fields"] else None
    for name in ("published", "arrived", "fetched"):
        # With a zone, a spreadsheet takes a time for text.
        record[name] = record[name] and f"{datetime.fromisoformat(record[name]):%Y-%m-%d %H:%M:%S}"
    rows = zip_longest(*(_cells(record[name]) for name in CSV_FIELDS), fillvalue="")
    return b"".join(csv_row([record["id"], str(part), *row]) for part, row in enumerate(rows, 1))


def _cells(value: Any) -> Iterator[str]:
    units = ("" if value is None else str(value)).encode("utf-16-le", "replace")
    pieces = (units[at : at + 2 * CELL_UNITS] for at in range(0, len(units), 2 * CELL_UNITS))
    return codecs.iterdecode(pieces, "utf-16-le")


def csv_row(texts: Iterable[str]) -> bytes:
    printable = (_CONTROL.sub("", text) for text in texts)
    cells = (f"'{text}" if _FORMULA.match(text) else text for text in printable)
    csv.writer(row := StringIO(), quoting=csv.QUOTE_ALL).writerow(cells)
    return row.getvalue().encode()


class _HeadersAsSent(StatusAndHeaders):
    """warcio rewrites a header that is not ASCII, charset and all, and fails on such a name."""

    def to_ascii_bytes(self, filter_func: Any = None) -> bytes:
        return self.to_bytes(filter_func)


def _warc_opening() -> bytes:
    writer = WARCWriter(out := BytesIO(), warc_version=WARC_VERSION)
    about = {
        "software": f"collective.feedfiller/{version('collective.feedfiller')}",
        "format": f"WARC File Format {WARC_VERSION}",
    }
    writer.write_record(writer.create_warcinfo_record("", about))
    return out.getvalue()


def _warc_entry(item: Any) -> bytes:
    writer = WARCWriter(out := BytesIO(), warc_version=WARC_VERSION)
    for page in rawpages.read(item):
        record = writer.create_warc_record(
            page.url,
            "response",
            payload=BytesIO(page.content),
            length=len(page.content),
            http_headers=_http_headers(page),
            warc_headers_dict={"WARC-Date": f"{page.fetched.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"},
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


FORMATS = {
    "jsonl": Format("jsonl", "application/jsonl; charset=utf-8", "View", bytes, _json_entry),
    "csv": Format("csv", "text/csv; charset=utf-8", "View", _csv_opening, _csv_entry),
    "warc": Format(
        "warc.gz",
        "application/gzip",
        "collective.feedfiller: View raw page",
        _warc_opening,
        _warc_entry,
    ),
}
