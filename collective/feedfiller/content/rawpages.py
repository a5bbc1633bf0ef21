"""The pages that an item was filled from, exactly as they came.

They are blobs in an annotation. A field would let every reader of the item download them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ZODB.blob import Blob
from zope.annotation.interfaces import IAnnotations

from collective.feedfiller.fetching.response import Response
from collective.feedfiller.zstandard import zstd

KEY = "collective.feedfiller.pages"
_CHECKED: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}


def zipped(page: Response) -> Response:
    """Apart from `keep`, so that pages wait for the writer in little memory."""
    return replace(page, content=zstd.compress(page.content, options=_CHECKED))


def stored(zipped_page: Response) -> dict[str, Any]:
    return {
        "url": zipped_page.url,
        "status": zipped_page.status,
        "headers": zipped_page.headers,
        "fetched": zipped_page.fetched,
        "zstd": Blob(zipped_page.content),
    }


def loaded(page: dict[str, Any]) -> Response:
    with page["zstd"].open() as blob:
        content = zstd.decompress(blob.read())
    return Response(page["url"], page["status"], page["headers"], content, page["fetched"])


def keep(item: Any, zipped_pages: Iterable[Response]) -> None:
    IAnnotations(item)[KEY] = tuple(map(stored, zipped_pages))


def discard(item: Any) -> None:
    IAnnotations(item).pop(KEY, None)


def count(item: Any) -> int:
    return len(IAnnotations(item).get(KEY, ()))


def has_pages(item: Any) -> bool:
    return count(item) > 0


def read(item: Any) -> Iterator[Response]:
    return map(loaded, IAnnotations(item).get(KEY, ()))
