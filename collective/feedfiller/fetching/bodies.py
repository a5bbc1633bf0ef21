"""Reading an answer's body. aiohttp unzips no more of it than is read."""

from collections.abc import Callable

from aiohttp import ClientResponse

from collective.feedfiller.errors import too_large

_SCREENED_BYTES = 1024


async def read_start(answer: ClientResponse, size: int) -> bytes:
    """The next `size` bytes, or as many as there are."""
    chunks = []
    while size and (chunk := await answer.content.read(min(size, 64 * 1024))):
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)


async def read_all(
    answer: ClientResponse, limit: int, screen: Callable[[bytes, str], object] | None = None
) -> bytes:
    """The whole body. `screen` sees its start and its type, and may refuse it on those."""
    content = b""
    if screen:
        content = await read_start(answer, min(_SCREENED_BYTES, limit))
        screen(content, answer.headers.get("Content-Type", ""))
    if (answer.content_length or 0) <= limit:
        content += await read_start(answer, limit + 1 - len(content))
        if len(content) <= limit:
            return content
    raise too_large(limit)
