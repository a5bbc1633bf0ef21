"""Reading and unzipping an answer's body, never more of it than is wanted.

aiohttp could unzip, but it takes a stream that breaks off for a whole one.
"""

import asyncio
import zlib
from collections.abc import Callable
from gzip import GzipFile
from io import BytesIO

import brotli
from aiohttp import ClientResponse

from collective.feedfiller.errors import PassingFault, too_large
from collective.feedfiller.zstandard import zstd

ACCEPTED_ENCODINGS = "gzip, br, zstd"
_SCREENED_BYTES = 1024


async def read_start(answer: ClientResponse, size: int) -> bytes:
    """The first `size` bytes, or as many as there are."""
    return await _unzipped(answer, await _sent(answer, size), size)


async def read_all(
    answer: ClientResponse, limit: int, screen: Callable[[bytes, str], object] | None = None
) -> bytes:
    """The whole body. `screen` sees its start and its type, and may refuse it on those."""
    label, content = answer.headers.get("Content-Type", ""), b""
    if screen and not _unzipper(answer):
        # Early, so that a film is not downloaded only to be skipped.
        screen(content := await _sent(answer, min(_SCREENED_BYTES, limit)), label)
    if (answer.content_length or 0) > limit:
        raise too_large(limit)
    content += await _sent(answer, limit + 1 - len(content))
    if len(content) <= limit:
        content = await _unzipped(answer, content, limit + 1)
    if len(content) > limit:
        raise too_large(limit)
    return content


async def _sent(answer: ClientResponse, size: int) -> bytes:
    chunks = []
    while size and (chunk := await answer.content.read(min(size, 64 * 1024))):
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)


async def _unzipped(answer: ClientResponse, content: bytes, size: int) -> bytes:
    if not (content and (unzip := _unzipper(answer))):
        return content
    try:
        return await asyncio.to_thread(unzip, content, size)
    except (EOFError, OSError, zlib.error, brotli.error, zstd.ZstdError):
        reason = f"{answer.url.raw_host} sent a compressed answer that is damaged or incomplete."
        raise PassingFault(reason) from None


def _unzipper(answer: ClientResponse) -> Callable[[bytes, int], bytes] | None:
    match answer.headers.get("Content-Encoding", "").strip().lower():
        case "gzip" | "x-gzip":
            return lambda zipped, size: GzipFile(fileobj=BytesIO(zipped)).read(size)
        case "zstd":
            return lambda zipped, size: zstd.ZstdFile(BytesIO(zipped)).read(size)
        case "br":
            return _unbrotli
        case "deflate":
            return _inflate
    return None


def _unbrotli(zipped: bytes, size: int) -> bytes:
    stream = brotli.Decompressor()
    return _whole(stream.process(zipped, output_buffer_limit=size), size, stream.is_finished())


def _inflate(zipped: bytes, size: int) -> bytes:
    stream = zlib.decompressobj()
    return _whole(stream.decompress(zipped, size), size, stream.eof)


def _whole(content: bytes, size: int, ended: bool) -> bytes:
    if len(content) < size and not ended:
        raise EOFError
    return content[:size]
