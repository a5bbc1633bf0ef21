"""Compare a folder of 10,000 items with one of 1,000: the memory of an export.

    python benchmarks/exports.py FOLDER [--port 8170]

The first run fills two sites in FOLDER from made-up publishers on 127.0.1.x, and later runs use
them again. Exits with 1 if an export takes over 1.2 times the memory, or `warcio check` fails.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import accumulate, product
from pathlib import Path

import psutil
import requests

START = Path(__file__).resolve().parent.parent / "demo" / "start.py"
ADMIN = ("admin", "only for this benchmark")
SIZES = (1_000, 10_000)
HOSTS = 20
ITEMS_A_FEED = 10
WORDS = ["".join(word) for word in product(*["bdgklmnprst", "aeiou"] * 2, "lnrst")]
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def words(seed: object, count: int) -> str:
    return " ".join(random.Random(str(seed)).choices(WORDS, cum_weights=WEIGHTS, k=count))


def entry(number: int) -> str:
    date = formatdate(1_770_000_000 + random.Random(number).randrange(10**7))
    return (
        f"<item><title>{words(number, 8)}</title><link>/story/{number}</link>"
        f"<description>{words(-number, 30)}</description><pubDate>{date}</pubDate>"
        f"<category>{words((number, 'tag'), 1)}</category></item>"
    )


def story(number: int) -> str:
    """Every tenth repeats the story before it."""
    seed = number - (number % 10 == 9)
    text = "".join(f"<p>{words((seed, n), 30)}, {words((n, seed), 30)}.</p>" for n in range(10))
    return (
        f'<html lang="{("en", "de", "fr")[number % 3]}"><title>{words(number, 8)}</title>'
        f'<meta name="author" content="{words((number, "by"), 2).title()}">'
        f"<body><article>{text}</article></body></html>"
    )


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        status, body = 404, ""
        match self.path.split("/")[1:]:
            case ["feed", *span]:
                entries = "".join(map(entry, range(*map(int, span))))
                status, body = 200, f'<rss version="2.0"><channel>{entries}</channel></rss>'
            case ["story", number] if int(number) % 23:
                status, body = 200, story(int(number))
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args: object) -> None:
        pass


class Site:
    def __init__(self, port: int, process: psutil.Process) -> None:
        self.url, self.process = f"http://localhost:{port}/Plone", process

    def get(self, path: str, **options: object) -> requests.Response:
        response = requests.get(f"{self.url}/{path}", auth=ADMIN, timeout=600, **options)
        response.raise_for_status()
        return response

    def is_done(self, size: int) -> bool:
        status = self.get("feeds/@feedfiller-status", headers={"Accept": "application/json"})
        return status.json()["progress"]["total"] == size and not status.json()["counts"]["pending"]


@contextmanager
def running(data: Path, port: int, feeds: str = "") -> Iterator[Site]:
    settings = {"DATA": str(data), "PORT": str(port), "FEED": feeds, "ADMIN_PASSWORD": ADMIN[1]}
    settings["FEEDFILLER_ALLOW_NETWORKS"] = "127.0.1.0/24"
    command = [sys.executable, START]
    with psutil.Popen(command, env=os.environ | settings, stdout=subprocess.PIPE) as process:
        try:
            if not any(b"Stop it" in line for line in process.stdout):
                sys.exit("The site did not start.")
            yield Site(port, process)
        finally:
            with suppress(psutil.NoSuchProcess):
                process.terminate()


def build(folder: Path, port: int) -> None:
    for host in range(1, HOSTS + 1):
        server = ThreadingHTTPServer((f"127.0.1.{host}", port + 2), Publisher)
        threading.Thread(target=server.serve_forever, daemon=True).start()
    for first, size in zip((0, *SIZES), SIZES, strict=False):
        if (folder / str(size)).exists():
            continue
        feeds = (
            f"http://127.0.1.{n % HOSTS + 1}:{port + 2}/feed/{start}/{start + ITEMS_A_FEED}"
            for n, start in enumerate(range(first, size, ITEMS_A_FEED))
        )
        with running(folder / "growing", port, " ".join(feeds)) as site:
            while not site.is_done(size):
                time.sleep(5)
        shutil.copytree(folder / "growing", folder / str(size))


def export_memory(data: Path, port: int, format: str) -> float:
    """The peak resident memory of a fresh server while it sends the export, in MB."""
    with running(data, port) as site, (data / f"export.{format}").open("wb") as file:
        peak = 0
        export = site.get(f"feeds/@@feedfiller-export?format={format}", stream=True)
        for chunk in export.iter_content(64 * 1024):
            file.write(chunk)
            peak = max(peak, site.process.memory_info().rss)
    return peak / 2**20


def report(name: str, figures: list[float], limit: float) -> bool:
    small, large = figures
    print(f"{name:32}{small:8.0f}{large:8.0f}{large / small:8.2f}", flush=True)
    return large / small <= limit


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--port", type=int, default=8170)
    options = parser.parse_args()
    folder, port = options.folder.resolve(), options.port
    build(folder, port)
    print(f"{'items':32}{SIZES[0]:8,}{SIZES[1]:8,}{'ratio':>8}")
    passed = []
    for format in ("jsonl", "csv", "warc"):
        peaks = [export_memory(folder / str(size), port, format) for size in SIZES]
        passed.append(report(f"export as {format}, MB", peaks, 1.2))
    warc = folder / str(SIZES[-1]) / "export.warc"
    check = subprocess.run([Path(sys.executable).with_name("warcio"), "check", warc], check=False)
    print("warcio check", "fails" if check.returncode else "passes")
    return all(passed) and not check.returncode


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
