import asyncio
from base64 import b64encode
from dataclasses import replace

import pytest

from collective.feedfiller.errors import PassingFault, Status
from collective.feedfiller.limits import LIMITS
from collective.feedfiller.pipeline import Pipeline
from collective.feedfiller.pipeline.polling import poll
from collective.feedfiller.pipeline.results import Validators
from collective.feedfiller.testing import Publisher, rss

FEED = rss({"title": "Piers", "link": "piers"})
HOME = (
    '<html><link rel="alternate" type="application/rss+xml" title="Comments" href="/talk">'
    '<link rel="Alternate" type="application/rss+xml" href="{}"><body>Welcome'
)


@pytest.fixture
def ask(publisher):
    """Poll within one pipeline, so that its processes start once."""
    pipeline = Pipeline(replace(LIMITS, feed_bytes=10_000))
    with asyncio.Runner() as runner:
        runner.run(pipeline.__aenter__())
        yield lambda *arguments: runner.run(poll(pipeline, *arguments))
        runner.run(pipeline.__aexit__())


def with_password(address):
    return address.replace("://", "://ann:hunter2@")


def redirect(publisher, path, target, status=301):
    return publisher.serve(path, status=status, headers={"Location": target})


def test_a_conditional_request(publisher, ask):
    validators = {"ETag": '"1"', "Last-Modified": "Wed, 04 Mar 2026 09:30:00 GMT"}
    address = publisher.serve("/feed", FEED, headers=validators)
    first = ask(address)
    assert first.feed.entries[0].link == publisher.url("/piers")
    publisher.serve("/feed", status=304)
    second = ask(address, first.validators)
    assert (second.feed, second.refusal, second.validators) == (None, None, first.validators)
    sent = publisher.requests[-1][1]
    assert [sent["If-None-Match"], sent["If-Modified-Since"]] == list(validators.values())


def test_the_same_bytes_are_not_read_again(publisher, ask):
    address = publisher.serve("/feed", FEED)
    validators = ask(address).validators
    unchanged = ask(address, validators)
    assert (unchanged.feed, unchanged.refusal) == (None, None)
    publisher.serve("/feed", rss({"title": "Ferries"}))
    assert ask(address, validators).feed.entries[0].title == "Ferries"


def test_only_a_permanent_redirect_to_a_feed_is_a_move(publisher, ask):
    feed = publisher.serve("/new/feed", FEED)
    moved = ask(with_password(redirect(publisher, "/old", feed)))
    assert moved.moved_to == with_password(feed)
    assert moved.feed.entries[0].link == publisher.url("/new/piers")
    assert ask(redirect(publisher, "/now", feed, 302)).moved_to == ""
    parked = ask(redirect(publisher, "/sold", publisher.serve("/parked", "<html>For sale")))
    assert (parked.moved_to, str(parked.refusal)) == ("", "This is a web page, not a feed.")


def test_a_password_stays_with_its_origin(publisher, monkeypatch):
    async def poll_both():
        async with Pipeline() as pipeline:
            return [await poll(pipeline, with_password(address)) for address in (old, home)]

    with Publisher() as other:
        monkeypatch.setenv("FEEDFILLER_ALLOW_NETWORKS", f"{publisher.host},{other.host}")
        feed = other.serve("/feed", FEED)
        old, home = redirect(publisher, "/old", feed), publisher.serve("/", HOME.format(feed))
        assert [result.moved_to for result in asyncio.run(poll_both())] == [feed, feed]
        assert [headers["Authorization"] for _, headers in other.requests] == [None, None]


@pytest.mark.parametrize("page", [HOME.format("rss"), '<html><a href="/rss">RSS</a>'])
def test_a_home_page_leads_to_its_feed(publisher, ask, page):
    feed = publisher.serve("/rss", FEED)
    found = ask(with_password(publisher.serve("/", page)))
    assert (found.moved_to, found.feed.title) == (with_password(feed), "Harbour Post")
    assert b64encode(b"ann:hunter2").decode() in publisher.requests[-1][1]["Authorization"]


def test_a_page_in_place_of_a_known_feed_moves_nothing(publisher, ask):
    publisher.serve("/rss", FEED)
    known = Validators(digest="earlier")
    result = ask(publisher.serve("/sport", HOME.format("rss")), known)
    assert (result.moved_to, result.validators) == ("", known)
    assert "web page" in str(result.refusal)


def test_gone(publisher, ask):
    assert ask(publisher.serve("/rss", status=410)).gone
    assert not ask(publisher.url("/missing")).gone
    home = ask(publisher.serve("/", HOME.format("rss")))
    assert not home.gone
    assert "the feed that it names fails" in str(home.refusal)


def test_robots_txt_does_not_bar_a_subscription(publisher, ask):
    publisher.serve("/robots.txt", "User-agent: *\nDisallow: /")
    assert ask(publisher.serve("/feed", FEED)).feed


def test_faults_are_results(publisher, ask):
    busy = ask(publisher.serve("/busy", status=503)).refusal
    assert isinstance(busy, PassingFault)
    assert "size limit" in str(ask(publisher.serve("/long", FEED * 100)).refusal)
    assert "never sent it" in str(ask(publisher.serve("/same", status=304)).refusal)
    assert ask("http://[broken").refusal.status is Status.FAILED


def test_no_secret_is_in_the_entries_a_refusal_or_the_log(publisher, ask, caplog):
    caplog.set_level("DEBUG")
    publisher.serve("/feed", rss({"title": "hunter2 opensesame", "link": "a?token=opensesame"}))
    redirect(publisher, "/old", "/feed", 302)
    good, bad = (
        ask(with_password(publisher.url(f"{path}?token=opensesame"))) for path in ("/old", "/no")
    )
    assert (good.feed.entries[0].title, bad.refusal.http_status) == ("*** ***", 404)
    for secret in ("hunter2", "opensesame"):
        assert secret not in f"{good} {bad} {caplog.text}"
