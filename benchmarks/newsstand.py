"""Publishers on loopback, whose feeds link to the real pages of a corpus archive.

Publisher N listens on 127.0.1.N, and has /feed.xml. /repeats counts the pages asked for again.
"""

import argparse
import asyncio
import gzip
import json
import re
import subprocess
import sys
import tarfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import formatdate
from html import escape
from pathlib import Path

from aiohttp import web

NETWORK = "127.0.1.0/24"
# Links in the pages are bent back to their publisher, so that nothing leads off this machine.
OUTSIDE = re.compile(
    rb"(?:https?(?::|&#x3a;)(?:\\?/|&#x2f;){2}|(?:\\?/){2}(?=[\w-]+\.[\w.-]+))"
    rb"(?!(?:www\.)?(?:schema|w3|creativecommons)\.org)",
    re.IGNORECASE,
)


@contextmanager
def newsstand(archive: Path, hosts: int, items: int, port: int) -> Iterator[list[str]]:
    """Runs in a process of its own, and gives the feeds' addresses."""
    command = [sys.executable, __file__, *map(str, (archive, hosts, items, port))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield json.loads(server.stdout.readline())
        finally:
            server.kill()


def read_pages(archive: Path, count: int) -> list[tuple[str, str, bytes]]:
    with tarfile.open(archive, "r|xz") as tar:
        files = {entry.name: file.read() for entry in tar if (file := tar.extractfile(entry))}
    return [
        (
            truth.get("title") or "Untitled",
            " ".join(truth["text"][:200].split()),
            gzip.compress(OUTSIDE.sub(b"/ext/", files[truth["file"]]), 1),
        )
        for truth in json.loads(files["truth.json"])[:count]
    ]


async def serve(archive: Path, hosts: int, items: int, port: int, delay: float = 0.2) -> None:
    pages, asked = read_pages(archive, hosts * items), Counter()

    def entry(host: str, number: int) -> str:
        title, summary, _ = pages[number % len(pages)]
        return (
            f"<item><title>{escape(title)}</title><link>http://{host}/story/{number}</link>"
            f"<description>{escape(escape(summary))}</description>"
            f"<pubDate>{formatdate(1_780_000_000 - 600 * number)}</pubDate></item>"
        )

    async def answer(request: web.BaseRequest) -> web.Response:
        await asyncio.sleep(delay)
        match request.path.split("/")[1:]:
            case ["feed.xml"]:
                first = (int(request.url.host.split(".")[3]) - 1) * items
                entries = "".join(entry(request.host, n) for n in range(first, first + items))
                channel = f"<channel><title>{request.host}</title>{entries}</channel>"
                return web.Response(text=f"<rss>{channel}</rss>", content_type="text/xml")
            case ["quiet.xml"]:
                return web.Response(text="<rss><channel/></rss>", content_type="text/xml")
            case ["story", number] if number.isdecimal():
                asked[request.path_qs] += 1
                headers = {"Content-Type": "text/html; charset=utf-8", "Content-Encoding": "gzip"}
                return web.Response(body=pages[int(number) % len(pages)][2], headers=headers)
            case ["repeats"]:
                return web.json_response(asked.total() - len(asked))
        return web.Response(status=404)

    addresses = [f"127.0.1.{number}" for number in range(1, hosts + 1)]
    server = web.Server(answer, access_log=None)
    await asyncio.get_running_loop().create_server(server, addresses, port)
    print(json.dumps([f"http://{address}:{port}/feed.xml" for address in addresses]), flush=True)
    await asyncio.sleep(3600)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    for name in ("hosts", "items", "port"):
        parser.add_argument(name, type=int)
    asyncio.run(serve(**vars(parser.parse_args())))
