import asyncio
import gzip
import json
import quopri
import subprocess
import sys
from pathlib import Path

import pytest

from collective.feedfiller.cli import main
from collective.feedfiller.pipeline import Pipeline
from collective.feedfiller.pipeline.polling import poll
from collective.feedfiller.testing import rss, story

FEED = rss({"title": "Piers", "link": "https://post.example/piers"}).encode()


def links(capsys, source):
    assert main(["grab", str(source), "--no-fill"]) == 0
    return [json.loads(line)["link"] for line in capsys.readouterr().out.splitlines()]


def zipped(content, times):
    return zipped(gzip.compress(content), times - 1) if times else content


@pytest.mark.parametrize("encoding", ["", "gzip", "gzip, gzip"])
@pytest.mark.parametrize("times", [2, 3])
def test_a_feed_that_is_zipped_again_and_again(publisher, capsys, encoding, times):
    sent = zipped(FEED, times) + b"\nServed in 3 ms"
    url = publisher.serve("/feed", sent, headers={"Content-Encoding": encoding})
    assert links(capsys, url) == ["https://post.example/piers"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [(zipped(FEED, 9), "limit of 4 times"), (zipped(FEED, 2)[:-30], "damaged")],
)
def test_a_zipped_feed_that_cannot_be_read(tmp_path, capsys, content, reason):
    (tmp_path / "feed").write_bytes(content)
    assert main(["grab", str(tmp_path / "feed"), "--no-fill"]) == 1
    assert reason in capsys.readouterr().err


@pytest.mark.parametrize("count", [1, 3, 2000])
@pytest.mark.parametrize("times", [0, 1])
def test_a_sitemap_in_plain_text(publisher, capsys, count, times):
    urls = [f"https://post.example/港/{n}?a=1&b=2" for n in range(count)]
    text = "\ufeff" + "\r\n\r\n".join(urls)
    url = publisher.serve("/sitemap.txt", zipped(text.encode(), times), content_type="text/plain")
    assert links(capsys, url) == urls


def test_a_page_saved_as_mhtml(tmp_path, capsys):
    html = story("cafés", tail='<p>See <a href="plan">the plan</a> of the piers and the bay.</p>')
    saved = (
        b"From: <Saved by Blink>\r\nMIME-Version: 1.0\r\n"
        b'Content-Type: multipart/related;\r\n\ttype="text/html";\r\n\tboundary="part"\r\n\r\n'
        b"--part\r\nContent-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n"
        b"Content-Location: https://post.example/news/\r\n\r\n%s\r\n"
        b"--part\r\nContent-Type: text/css\r\n\r\np { color: red }\r\n--part--\r\n"
    )
    for name in ("a.mhtml", "b.mht"):
        (tmp_path / name).write_bytes(saved % quopri.encodestring(html.encode()))
    assert main(["flay", str(tmp_path)]) == 0
    article, _ = map(json.loads, capsys.readouterr().out.splitlines())
    assert article["title"] == "All about cafés"
    assert 'href="https://post.example/news/plan"' in article["body"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="This test needs /dev/full.")
@pytest.mark.parametrize("options", [[], ["-o", "/dev/full"]])
def test_a_full_disk_is_one_clear_line(options):
    command = [sys.executable, "-m", "collective.feedfiller.cli", "grab", "-", "--no-fill"]
    with Path("/dev/full").open("wb") as full:
        run = subprocess.run([*command, *options], input=FEED, stdout=full, stderr=subprocess.PIPE)
    [line] = run.stderr.splitlines()
    assert (run.returncode, b"No space left" in line) == (1, True)


def test_the_sitemaps_of_an_index_wait_out_a_crawl_delay(publisher, capsys):
    publisher.serve("/robots.txt", "User-agent: *\nCrawl-delay: 1.3")
    parts = [publisher.serve(f"/{n}.txt", f"https://post.example/{n}") for n in range(2)]
    listed = "".join(f"<sitemap><loc>{part}</loc></sitemap>" for part in parts)
    index = publisher.serve("/index.xml", f"<sitemapindex>{listed}</sitemapindex>")
    assert links(capsys, index) == ["https://post.example/0", "https://post.example/1"]
    polled = asyncio.run(polled_once(index))
    assert (len(polled.feed.entries), polled.report.failures) == (2, ())


async def polled_once(address):
    async with Pipeline() as pipeline:
        return await poll(pipeline, address)
