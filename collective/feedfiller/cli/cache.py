"""Keeping pages from one run to the next."""

import json
import os
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import datetime
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import BinaryIO

from collective.feedfiller.errors import Refusal
from collective.feedfiller.fetching.fetcher import Fetcher, Reader
from collective.feedfiller.fetching.response import Response
from collective.feedfiller.fetching.visit import Visit
from collective.feedfiller.limits import Limits
from collective.feedfiller.pipeline.downloads import Spool

_KEPT_SECONDS = 30 * 24 * 3600
_SUFFIX = ".feedfiller"


class CachingFetcher(Fetcher):
    """Asks for an entry's page once, and for a feed or a listing only if it has changed."""

    def __init__(self, limits: Limits, folder: Path) -> None:
        super().__init__(limits)
        self.folder = folder
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for path in folder.glob(f"*{_SUFFIX}"):
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    path.unlink()
        except OSError as error:
            raise self._unusable(error) from None

    async def follow(
        self,
        link: str,
        visit: Visit,
        read: Reader,
        *,
        headers: Mapping[str, str] | None = None,
        robots: bool = True,
    ) -> Response:
        spool = read.path if isinstance(read, Spool) else None
        if not (spool or robots):  # It is robots.txt itself.
            return await super().follow(link, visit, read, headers=headers, robots=robots)
        path = self.folder / (sha256(f"{bool(spool)} {link}".encode()).hexdigest() + _SUFFIX)
        kept = _load(path, spool)
        if kept and not spool:
            return kept
        if kept:
            conditions = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
            sent = {name: kept.header(header) for name, header in conditions.items()}
            headers = {**(headers or {}), **{name: value for name, value in sent.items() if value}}
        response = await super().follow(link, visit, read, headers=headers, robots=robots)
        if kept and response.status == 304:
            return kept
        if response.status == 200:
            with spool.open("rb") if spool else BytesIO(response.content) as content:
                self._save(path, response, content)
        return response

    def _save(self, path: Path, response: Response, content: BinaryIO) -> None:
        head = asdict(response) | {"content": None, "fetched": response.fetched.isoformat()}
        try:
            with NamedTemporaryFile(dir=self.folder, suffix=_SUFFIX, delete=False) as file:
                file.write(f"{json.dumps(head)}\n".encode())
                shutil.copyfileobj(content, file)
            os.replace(file.name, path)  # noqa: PTH105
        except OSError as error:
            raise self._unusable(error) from None

    def _unusable(self, error: OSError) -> Refusal:
        return Refusal(f"The cache {self.folder} cannot be used: {error.strerror}.")


def _load(path: Path, spool: Path | None) -> Response | None:
    """A file that is missing or damaged is fetched anew."""
    with suppress(OSError, ValueError, TypeError), path.open("rb") as file:
        head = json.loads(file.readline())
        response = replace(
            Response(**head),
            headers=tuple(map(tuple, head["headers"])),
            fetched=datetime.fromisoformat(head["fetched"]),
            content=b"" if spool else file.read(),
        )
        if spool:
            with spool.open("wb") as target:
                shutil.copyfileobj(file, target)
        return response
    return None
