"""An import's records in one plain file, so that the worker can take a few at a time.

Each record is a line of JSON, followed by its pages' bytes as an item stores them.
"""

import json
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from collective.feedfiller.content.rawpages import zipped
from collective.feedfiller.errors import too_large
from collective.feedfiller.fetching.response import Response
from collective.feedfiller.limits import LIMITS
from collective.feedfiller.packing import Packing
from collective.feedfiller.sources.entry import Entry
from collective.feedfiller.sources.imports import read_import
from collective.feedfiller.sources.imports.records import LeftOut, Listed, Record

_PACKING, _REASONS = Packing(), ("place", "reason")


def write_spool(source: str, name: str, target: str) -> int:
    """Read the file at `source`, and return how many records it gave. Raises a Refusal."""
    count = 0
    with Path(target).open("wb") as file:
        for record in read_import(source, name):
            pages = list(map(zipped, record.pages)) if isinstance(record, Listed) else []
            values = asdict(record) | {
                "pages": [vars(p) | {"content": len(p.content)} for p in pages]
            }
            # JSON would keep only their English.
            values |= {name: _PACKING.packed(values[name]) for name in _REASONS if name in values}
            line = json.dumps(values, default=datetime.isoformat)
            file.writelines([f"{line}\n".encode(), *(page.content for page in pages)])
            count += 1
            # Another kind of compression may have made the file far smaller.
            if file.tell() > 2 * LIMITS.archive_bytes:
                raise too_large(2 * LIMITS.archive_bytes)
    return count


def read_record(file: IO[bytes]) -> Record | None:
    """Return the record at the file's position, with its pages zipped, or None at the end."""
    if not (line := file.readline()):
        return None
    values = json.loads(line)
    values |= {name: _PACKING.unpacked(values[name]) for name in _REASONS if name in values}
    if "reason" in values:
        return LeftOut(values["place"], values["what"], values["reason"])
    told: Any = {
        name: tuple(v) if isinstance(v, list) else v for name, v in values["entry"].items()
    }
    entry = Entry(**told)
    if told["published"]:
        entry = replace(entry, published=datetime.fromisoformat(told["published"]))
    pages = tuple(
        Response(
            page["url"],
            page["status"],
            tuple(map(tuple, page["headers"])),
            file.read(page["content"]),
            datetime.fromisoformat(page["fetched"]),
        )
        for page in values["pages"]
    )
    return Listed(values["place"], entry, pages, values["feed_title"], values["edits"])
