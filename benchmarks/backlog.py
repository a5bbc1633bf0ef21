"""What people in the site notice of a backlog, and what an idle site writes.

It runs the site of `make start`, and uses it over HTTP.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import requests
from newsstand import NETWORK, newsstand

START = Path(__file__).resolve().parents[1] / "demo/start.py"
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

    def edit(self, stop: threading.Event, results: list[bool]) -> None:
        while not stop.wait(1):
            text = f"<p>The board met for time number {len(results)}, and talked of the piers.</p>"
            try:
                self.rest("minutes", "PATCH", json={"text": text})
                results.append(True)
            except requests.HTTPError:
                results.append(False)


@contextmanager
def running_site(data: str, port: int) -> Iterator[Site]:
    environment = {"DATA": data, "PORT": str(port), "ADMIN_PASSWORD": PASSWORD}
    environment |= {"FEEDFILLER_ALLOW_NETWORKS": NETWORK}
    with subprocess.Popen(
        [sys.executable, START], env=os.environ | environment, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            next(line for line in server.stdout if line.startswith("Stop it"))
            yield Site(port)
        finally:
            server.terminate()


def timed(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def wait_until(condition: Callable[[], object]) -> None:
    while not condition():
        time.sleep(0.25)


def p95(times: list[float]) -> float:
    return 1000 * statistics.quantiles(times, n=20)[-1]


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


def backlog(site: Site, feeds: list[str], items: int) -> None:
    site.rest("", "POST", json={"@type": "Document", "title": "Minutes"})
    site.page_times(3)
    quiet = p95(site.page_times(20))
    site.add_folder("backlog", feeds)
    wait_until(lambda: time.sleep(2) or site.count("backlog") > items / 10)
    busy = p95(site.page_times(30))
    print(f"A visitor's page at the 95th percentile: {quiet:.0f} ms idle, {busy:.0f} ms busy")

    link = feeds[0].replace("feed.xml", "story/1")
    site.add_folder("other", [])
    new = site.rest("other", "POST", json={"@type": "FeedFeederItem", "title": "new", "link": link})
    seconds = timed(lambda: wait_until(lambda: site.count("other", fill_status="filled")))
    print(f"A new item in another folder: filled in {seconds:.1f} s")
    site.rest(f"other/{new['id']}/@feedfiller-refill", "POST", json={"source": "network"})
    asked = time.time()
    wait_until(lambda: "fill" not in site.rest("other/new/@feedfiller-status")["queued"])
    print(f"A manual refill: done in {time.time() - asked:.1f} s")

    stop, saves, before = threading.Event(), [], site.count("backlog", fill_status="filled")
    editor = threading.Thread(target=site.edit, args=[stop, saves])
    editor.start()
    time.sleep(30)
    stop.set()
    editor.join()
    after = site.count("backlog", fill_status="filled")
    print(f"An editor who saves each second: {len(saves)} saves, {saves.count(False)} errors")
    print(f"Filled in those 30 s: {after - before}. Still to be filled: {items - after}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--items", type=int, default=5000)
    parser.add_argument("--port", type=int, default=8903)
    args = parser.parse_args()
    stand = newsstand(args.corpus / "web.tar.xz", 100, args.items // 100, args.port)
    with (
        tempfile.TemporaryDirectory() as data,
        stand as feeds,
        running_site(data, args.port + 1) as site,
    ):
        idle(site, feeds, Path(data, "var/Data.fs"))
        backlog(site, feeds, args.items)


if __name__ == "__main__":
    main()
