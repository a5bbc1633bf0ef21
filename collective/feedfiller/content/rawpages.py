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


def keep(item: Any, zipped_pages: Iterable[Response]) -> None:
    IAnnotations(item)[KEY] = tuple(
        {
            "url": page.url,
            "status": page.status,
            "headers": page.headers,
            "fetched": page.fetched,
            "zstd": Blob(page.content),
        }
        for page in zipped_pages
    )


def discard(item: Any) -> None:
    IAnnotations(item).pop(KEY, None)


def count(item: Any) -> int:
    return len(IAnnotations(item).get(KEY, ()))


def has_pages(item: Any) -> bool:
    return count(item) > 0


def read(item: Any) -> Iterator[Response]:
    for page in IAnnotations(item).get(KEY, ()):
        with page["zstd"].open() as blob:
            content = zstd.decompress(blob.read())
        yield Response(page["url"], page["status"], page["headers"], content, page["fetched"])
