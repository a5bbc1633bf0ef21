"""The pages that a crawl read its details from, so that filling need not fetch them again."""

import os
import weakref
from dataclasses import replace
from functools import cached_property
from tempfile import TemporaryFile
from typing import IO

from collective.feedfiller.fetching.response import Response
from collective.feedfiller.pipeline.results import Observer


class DetailPages(Observer):
    """There may be thousands, so their bytes wait in a file."""

    def __init__(self) -> None:
        self._places: dict[str, tuple[Response, int, int]] = {}

    def fetched(self, url: str, page: Response) -> None:
        self._places[url] = replace(page, content=b""), len(page.content), self._file.tell()
        self._file.write(page.content)
        self._file.flush()

    def page_at(self, url: str) -> Response | None:
        """Return the page that the crawl fetched from `url`, if any."""
        if url not in self._places:
            return None
        page, size, start = self._places[url]
        return replace(page, content=os.pread(self._file.fileno(), size, start))

    @cached_property
    def _file(self) -> IO[bytes]:
        file = TemporaryFile(prefix="feedfiller-")  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file
