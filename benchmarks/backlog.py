"""What people in the site notice of a backlog, and what an idle site writes.

It runs the site of `make start`, and uses it over HTTP. With `--worker own`, that site is put on
ZEO, and `feedfiller worker` does the work.
"""

import argparse
import os
import re
import socket
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import requests
from newsstand import NETWORK, newsstand

START = Path(__file__).resolve().parents[1] / "demo/start.py"
BIN = Path(sys.executable).parent
PASSWORD = "a long password"


class Site:
    def __init__(self, port: int) -> None:
        self.url = f"http://localhost:{port}/Plone"

    def rest(self, path: str, method: str = "GET", **options: Any) -> Any:
        options |= {"auth": ("admin", PASSWORD), "headers": {"Accept": "application/json"}}
        response = requests.request(method, f"{self.url}/{path}", **options)
        response.raise_for_status()
        return response.json() if response.content else None

    def add_folder(self, name: str, feeds: list[str]) -> None:
        self.rest("", "POST", json={"@type": "FeedfeederFolder", "title": name, "feeds": feeds})

    def count(self, folder: str, **query: str) -> int:
        query |= {"portal_type": "FeedFeederItem", "b_size": "1"}
        return self.rest(f"{folder}/@search", params=query)["items_total"]

    def page_times(self, seconds: float) -> list[float]:
        """A visitor who asks for the front page five times a second."""
        times, end = [], time.monotonic() + seconds
        while time.monotonic() < end:
            times.append(timed(lambda: requests.get(self.url).raise_for_status()))
            time.sleep(0.2)
        return times

    def edit(self, pause: float, stop: threading.Event, results: list[bool]) -> None:
        """Saves a page with new words, which conflict with those of any new article."""
        while not stop.wait(pause):
            text = f"<p>The board met, and talked of pier {uuid4().hex}.</p>"
            try:
                self.rest("minutes", "PATCH", json={"text": text})
                results.append(True)
            except requests.HTTPError:
                results.append(False)


@contextmanager
def running(*command: object, **environment: str) -> Iterator[subprocess.Popen]:
    environment |= {"FEEDFILLER_ALLOW_NETWORKS": NETWORK}
    with subprocess.Popen(
        list(map(str, command)), env=os.environ | environment, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def one_zope(data: Path, port: int) -> Iterator[Site]:
    environment = {"DATA": str(data), "PORT": str(port), "ADMIN_PASSWORD": PASSWORD}
    with running(sys.executable, START, **environment) as server:
        next(line for line in server.stdout if line.startswith("Stop it"))
        yield Site(port)


@contextmanager
def with_a_worker_of_its_own(data: Path, port: int) -> Iterator[Site]:
    with one_zope(data, port):
        conf = START.with_name("zope.conf").read_text().replace("$(DATA)", str(data))
    [storage] = re.findall("<filestorage>.*</filestorage>", conf, re.DOTALL)
    client = f"server {data}/zeo\nblob-dir {data}/var/blobs\nshared-blob-dir true"
    server = f"[server:main]\nuse = egg:waitress#main\nlisten = 127.0.0.1:{port}\n"
    (data / "zeo.conf").write_text(f"<zeo>\naddress {data}/zeo\n</zeo>\n{storage}\n")
    (data / "zope.conf").write_text(conf.replace(storage, f"<zeoclient>\n{client}\n</zeoclient>"))
    (data / "zope.ini").write_text(f"{START.with_name('zope.ini').read_text()}\n{server}")
    with (
        running(BIN / "runzeo", "-C", data / "zeo.conf"),
        running(BIN / "runwsgi", data / "zope.ini", FEEDFILLER_WORKER="off"),
        running(BIN / "feedfiller", "worker", data / "zope.conf"),
    ):
        wait_until(lambda: socket.socket().connect_ex(("127.0.0.1", port)) == 0)
        yield Site(port)


def timed(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def wait_until(condition: Callable[[], object]) -> None:
    while not condition():
        time.sleep(0.25)


def p95(times: list[float]) -> float:
    return statistics.quantiles(times, n=20)[-1]


def idle(site: Site, feeds: list[str], database: Path) -> None:
    def first_poll() -> str:
        return min(feed["polled"] or "" for feed in site.rest("quiet/@feedfiller-status")["feeds"])

    site.add_folder(
        "quiet", [f"{f.replace('feed', 'quiet')}?{n}" for f in feeds for n in range(10)]
    )
    wait_until(lambda: time.sleep(2) or first_poll())
    time.sleep(5)
    size, asked = database.stat().st_size, datetime.now(UTC).isoformat()
    time.sleep(15)
    print(f"1,000 quiet feeds: {database.stat().st_size - size} bytes written in 15 idle seconds")
    site.rest("quiet/@feedfiller-update", "POST", json={})
    wait_until(lambda: time.sleep(2) or first_poll() > asked)
    print(f"Asking for a poll of them all writes {(database.stat().st_size - size) // 1024} KB")


def visitor(site: Site, feeds: list[str], items: int) -> None:
    site.page_times(3)
    quiet = site.page_times(15)
    site.add_folder("backlog", feeds)
    wait_until(lambda: time.sleep(2) or site.count("backlog") > items / 10)
    busy = site.page_times(30)
    for name, measure in [("median", statistics.median), ("95th percentile", p95)]:
        before, during = 1000 * measure(quiet), 1000 * measure(busy)
        print(
            f"A visitor's {name}: {before:.0f} ms, then {during:.0f}: {during / before:.2f} times"
        )


def editors(site: Site, feeds: list[str]) -> None:
    site.rest("", "POST", json={"@type": "Document", "title": "Minutes"})
    link = feeds[0].replace("feed.xml", "story/1")
    site.add_folder("other", [])
    new = site.rest("other", "POST", json={"@type": "FeedFeederItem", "title": "new", "link": link})
    seconds = timed(lambda: wait_until(lambda: site.count("other", fill_status="filled")))
    print(f"A new item in another folder: filled in {seconds:.1f} s")
    site.rest(f"other/{new['id']}/@feedfiller-refill", "POST", json={"source": "network"})
    asked = time.time()
    wait_until(lambda: "fill" not in site.rest("other/new/@feedfiller-status")["queued"])
    print(f"A manual refill: done in {time.time() - asked:.1f} s")

    for who, pause in [("An editor who saves each second", 1), ("A script that never pauses", 0)]:
        stop, saves, before = threading.Event(), [], site.count("backlog", fill_status="filled")
        editor = threading.Thread(target=site.edit, args=[pause, stop, saves])
        editor.start()
        time.sleep(15)
        stop.set()
        editor.join()
        filled = site.count("backlog", fill_status="filled") - before
        print(f"{who}, for 15 s: {len(saves)} saves, {saves.count(False)} errors, {filled} filled")


def rename(site: Site, feeds: list[str], items: int) -> None:
    site.add_folder("large", feeds)
    wait_until(lambda: time.sleep(2) or site.count("large") >= 0.6 * items)
    seconds = timed(lambda: site.rest("large", "PATCH", json={"id": "renamed"}))
    filled = site.count("renamed", fill_status="filled")
    wait_until(lambda: time.sleep(2) or site.count("renamed", fill_status="filled") > filled)
    print(f"Renaming a folder of {site.count('renamed')} items while it fills: {seconds:.0f} s")


def hanging(site: Site, feeds: list[str]) -> None:
    hosts = [socket.create_server((f"127.0.1.{200 + n}", 0)) for n in range(12)]
    addresses = ["http://{}:{}".format(*host.getsockname()) for host in hosts]
    site.add_folder("hanging", [f"{address}/{n}" for address in addresses for n in range(8)])
    time.sleep(1)
    site.add_folder("well", [feeds[0].replace("feed", "quiet")])
    seconds = timed(
        lambda: wait_until(lambda: site.rest("well/@feedfiller-status")["feeds"][0]["polled"])
    )
    print(f"Beside 96 feeds that hang, another folder's first poll ends after {seconds:.1f} s")
    site.rest("hanging", "DELETE")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--items", type=int, default=5000)
    parser.add_argument("--port", type=int, default=8903)
    parser.add_argument("--worker", choices=["inside", "own"], default="inside")
    parts = ["idle", "hanging", "visitor", "editors", "rename"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts[:4])
    args = parser.parse_args()
    stand = newsstand(args.corpus / "web.tar.xz", 100, args.items // 100, args.port)
    start = one_zope if args.worker == "inside" else with_a_worker_of_its_own
    with TemporaryDirectory() as data, stand as feeds, start(Path(data), args.port + 1) as site:
        if "idle" in args.parts:
            idle(site, feeds, Path(data, "var/Data.fs"))
        if "hanging" in args.parts:
            hanging(site, feeds)
        if {"visitor", "editors"} & set(args.parts):
            visitor(site, feeds, args.items)
        if "editors" in args.parts:
            editors(site, feeds)
        if "rename" in args.parts:
            rename(site, feeds, args.items)


if __name__ == "__main__":
    main()
