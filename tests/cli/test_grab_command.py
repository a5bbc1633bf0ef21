import asyncio
import json
import os
import subprocess
import sys
import threading
from dataclasses import replace

import pytest

from collective.feedfiller.cli import filling
from collective.feedfiller.limits import LIMITS
from collective.feedfiller.pipeline.pacing import in_order
from collective.feedfiller.testing import rss, story

COMMAND = [sys.executable, "-m", "collective.feedfiller.cli", "grab", "-", "--no-fill"]


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def test_a_file_without_filling(feedfiller, publisher, tmp_path):
    item = {"title": "A", "link": "a", "pubDate": "4 Mar 2026 09:30 CET", "description": "x\u2028y"}
    (path := tmp_path / "feed").write_text(rss(item), "utf-8")
    status, output, _ = feedfiller("grab", path, "--url", publisher.url("/feed"), "--no-fill")
    [entry] = records(output)
    assert (status, publisher.requests) == (0, [])
    assert (entry["link"], entry["published"]) == (publisher.url("/a"), "2026-03-04T09:30:00+01:00")
    assert (entry["fill_status"], entry["text"]) == ("pending", "x\u2028y")


def test_pages_are_fetched_side_by_side_and_printed_in_order(feedfiller, publisher):
    second_was_asked = threading.Event()
    publisher.serve("/1", lambda page: second_was_asked.wait(20) and page.answer(story("piers")))
    publisher.serve("/2", lambda page: second_was_asked.set() or page.answer(story("ferries")))
    items = [
        {"link": "/1"},
        {"link": "/2", "title": "Two"},
        {"link": "/3", "description": "Teaser"},
    ]
    status, output, _ = feedfiller("grab", publisher.serve("/feed", rss(*items, {"title": "Note"})))
    first, second, third, _ = entries = records(output)
    assert status == 0
    assert [entry["fill_status"] for entry in entries] == ["filled", "filled", "failed", "skipped"]
    assert (first["title"], second["title"]) == ("All about piers", "Two")
    assert "hearing on ferries" in second["text"]
    assert (third["body"], publisher.hits("/3")) == ("Teaser", 1)
    assert "404" in third["fill_reason"]


def test_only_short_retries_are_waited_for(feedfiller, publisher, monkeypatch):
    monkeypatch.setattr(filling, "LIMITS", replace(LIMITS, retry_seconds=(0.01, 0.02, 3600)))
    statuses = iter([503, 503, 200])
    publisher.serve("/flaky", lambda page: page.answer(story(), status=next(statuses)))
    publisher.serve("/down", status=500)
    feed = publisher.serve("/feed", rss({"link": "/flaky"}, {"link": "/down"}))
    _, output, _ = feedfiller("grab", feed)
    assert [entry["fill_status"] for entry in records(output)] == ["filled", "failed"]
    assert publisher.hits("/down") == 3


def test_a_long_retry_after_is_neither_waited_for_nor_broken(feedfiller, publisher):
    publisher.serve("/busy", status=429, headers={"Retry-After": "3600"})
    _, output, _ = feedfiller("grab", publisher.serve("/feed", rss({"link": "/busy"})))
    assert (records(output)[0]["fill_status"], publisher.hits("/busy")) == ("failed", 1)


def test_a_feed_that_fails_is_one_line_without_its_password(feedfiller, publisher):
    status, output, errors = feedfiller("grab", f"http://ann:hunter2@{publisher.host}/feed")
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert errors.startswith(f"feedfiller: http://***@{publisher.host}/feed: ")


@pytest.mark.parametrize("words", [[], ["grab"], ["grab", "feed", "--url", "ftp://post.example"]])
def test_wrong_usage(feedfiller, words):
    with pytest.raises(SystemExit, match="2"):
        feedfiller(*words)


def test_output_is_utf8_in_any_locale():
    environment = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    output = subprocess.check_output(COMMAND, input=rss({"title": "港"}).encode(), env=environment)
    assert "港".encode() in output


def test_a_closed_pipe_is_quiet():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(COMMAND, **pipes) as process:
        process.stdout.close()
        _, errors = process.communicate(rss({"title": "Piers"}).encode())
    assert (process.returncode, errors) == (141, b"")


def test_work_runs_no_further_ahead_than_the_window():
    started, delivered = [], []

    async def work(number):
        started.append(number)
        await asyncio.sleep(0)
        return number, len(started) - len(delivered)

    asyncio.run(in_order(range(20), work, delivered.append, window=3))
    assert [number for number, _ in delivered] == list(range(20))
    assert max(ahead for _, ahead in delivered) == 3
