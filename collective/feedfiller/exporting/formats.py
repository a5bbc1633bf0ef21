"""Each format, as the bytes that open it and the bytes for one item."""

import csv
import re
from collections.abc import Callable, Iterable
from datetime import UTC
from http.client import responses
from io import BytesIO, StringIO
from typing import Any, NamedTuple

from warcio import StatusAndHeaders, WARCWriter

from collective.feedfiller.cli.output import json_line
from collective.feedfiller.content import rawpages
from collective.feedfiller.exporting.records import record_of
from collective.feedfiller.fetching.response import Response

CSV_COLUMNS = (
    *("title", "published", "source", "author", "language", "tags", "teaser", "copyright"),
    *("license", "mining_reservation", "feed", "id", "duplicate_of", "url", "link", "final_url"),
    *("fill_status", "fill_reason", "flayer", "edited", "fetched", "raw_sha256"),
    *("text_is_cut", "text"),
)
# Excel spills a cell of more than 32,767 UTF-16 units into the next rows.
CELL_UNITS = 32_000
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
    return "\ufeff".encode() + csv_row(CSV_COLUMNS)


def _csv_entry(item: Any) -> bytes:
    record = record_of(item)
    record["tags"] = ", ".join(record["tags"])
    record["text_is_cut"] = len(_cut(record["text"])) < len(record["text"])
    return csv_row(record[column] for column in CSV_COLUMNS)


def csv_row(values: Iterable[Any]) -> bytes:
    texts = (_cut(_CONTROL.sub("", "" if value is None else str(value))) for value in values)
    row = StringIO()
    cells = (f"'{text}" if _FORMULA.match(text) else text for text in texts)
    csv.writer(row, quoting=csv.QUOTE_ALL).writerow(cells)
    return row.getvalue().encode()


def _cut(text: str) -> str:
    return text.encode("utf-16-le", "replace")[: 2 * CELL_UNITS].decode("utf-16-le", "ignore")


def _warc_opening() -> bytes:
    writer = WARCWriter(out := BytesIO())
    about = {"software": "collective.feedfiller", "format": "WARC File Format 1.0"}
    writer.write_record(writer.create_warcinfo_record("", about))
    return out.getvalue()


def _warc_entry(item: Any) -> bytes:
    writer = WARCWriter(out := BytesIO())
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
    return StatusAndHeaders(f"{page.status} {responses.get(page.status, '')}", headers, "HTTP/1.1")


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
