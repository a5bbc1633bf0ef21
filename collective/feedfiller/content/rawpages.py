"""The pages that an item was filled from, exactly as they came.

They are blobs in an annotation. A field would let every reader of the item download them.
"""

import gzip
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ZODB.blob import Blob
from zope.annotation.interfaces import IAnnotations

from collective.feedfiller.fetching.response import Response

KEY = "collective.feedfiller.pages"


def zipped(page: Response) -> Response:
    """Apart from `keep`, so that it need not hold up a transaction."""
    return replace(page, content=gzip.compress(page.content, compresslevel=5, mtime=0))


def keep(item: Any, zipped_pages: Iterable[Response]) -> None:
    IAnnotations(item)[KEY] = tuple(
        {
            "url": page.url,
            "status": page.status,
            "headers": page.headers,
            "fetched": page.fetched,
            "gzip": Blob(page.content),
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
        with page["gzip"].open() as blob:
            content = gzip.decompress(blob.read())
        yield Response(page["url"], page["status"], page["headers"], content, page["fetched"])
