import asyncio
import gzip
import pickle
import threading
import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from collective.feedfiller.errors import Blocked, PassingFault, Postponed
from collective.feedfiller.fetching.response import Response


def robots(server, text, **how):
    server.serve("/robots.txt", text, content_type="text/plain", **how)


def timed(times, seconds=0):
    def route(handler):
        started = time.monotonic()
        time.sleep(seconds)
        times.append((started, time.monotonic()))
        handler.answer()

    return route


@pytest.mark.parametrize(
    ("rules", "allowed"),
    [
        ("User-agent: *\nDisallow: /news", False),
        ("\ufeffUSER-AGENT: *\r\ndisallow: /news # no\r\n", False),
        ("User-agent: *\rDisallow: /*s/a$", False),
        ("User-agent: *\nDisallow: /\nAllow: /news/", True),
        ("User-agent: *\nDisallow: /news/a\nAllow: /news/a", True),
        ("User-agent: *\nAllow: /\n\nUser-agent: FeedFiller\nDisallow: /", False),
        ("User-agent: *\nDisallow: /\n\nUser-agent: collective.feedfiller\nDisallow:", True),
        ("User-agent: feed\nUser-agent: collective\nDisallow: /", True),
        ("User-agent: *\nDisallow: /\nUser-agent: Feed\nAllow: /", False),
        ("User-agent: feedfiller-pro\nDisallow: /", True),
        ("User-agent: collective.feedfiller/1.0\nDisallow: /", False),
        (
            "User-agent: feedfiller\nDisallow: /\nUser-agent: collective.feedfiller\nAllow: /b",
            False,
        ),
        ("User-agent: other\nDisallow: /", True),
        ("<html>Not found</html>", True),
        (b"# caf\xe9\nUser-agent: *\nDisallow: /", False),
    ],
)
def test_robots_txt_decides(client, publisher, rules, allowed):
    robots(publisher, rules)
    result = client().get(publisher.serve("/news/a"))
    assert isinstance(result, Response if allowed else Blocked)
    assert publisher.hits("/news/a") == allowed


def test_a_zipped_robots_txt_is_read(client, publisher):
    zipped = gzip.compress(b"User-agent: *\nDisallow: /")
    robots(publisher, zipped, headers={"Content-Encoding": "gzip"})
    assert isinstance(client().get(publisher.serve("/a")), Blocked)


def test_robots_txt_holds_after_a_redirect(client, publisher, neighbour):
    robots(neighbour, "User-agent: *\nDisallow: /")
    url = publisher.serve("/a", status=302, headers={"Location": neighbour.serve("/b")})
    assert "robots.txt" in str(client().get(url))
    assert neighbour.hits("/b") == 0


@pytest.mark.parametrize(
    ("status", "kind"), [(403, Response), (404, Response), (500, PassingFault)]
)
def test_a_missing_robots_txt_allows_all_and_a_failing_one_nothing(client, publisher, status, kind):
    robots(publisher, "User-agent: *\nDisallow: /", status=status)
    assert type(client().get(publisher.serve("/a"))) is kind


def test_robots_txt_is_fetched_once(client, publisher):
    fetcher = client()
    fetcher.get_all([publisher.serve("/a")] * 10)
    fetcher.get(publisher.url("/a"))
    assert (publisher.hits("/robots.txt"), publisher.hits("/a")) == (1, 11)


def test_a_long_robots_txt_is_read_up_to_a_whole_line(client, publisher):
    robots(publisher, "User-agent: *\nDisallow: /a\nDisallow: /before-the-end\n")
    fetcher = client(robots_bytes=len("User-agent: *\nDisallow: /a\nDisallow: /b"))
    first, second = fetcher.get_all([publisher.serve("/a"), publisher.serve("/b")])
    assert (type(first), type(second)) == (Blocked, Response)


def test_the_robots_cache_is_bounded(client, publisher, neighbour):
    fetcher = client(robots_cache_bytes=600)
    for server in (publisher, neighbour, publisher):
        fetcher.get(server.serve("/a"))
    assert publisher.hits("/robots.txt") == 2


def test_two_requests_at_once_and_waiting_is_off_the_clock(client, publisher):
    times = []
    url = publisher.serve("/a", timed(times, 0.2))
    results = client(fetch_seconds=1).get_all([url] * 12)
    assert all(isinstance(result, Response) for result in results)
    assert max(sum(start <= now < end for start, end in times) for now, _ in times) == 2


def test_a_stuck_host_holds_up_no_other(client, publisher, neighbour):
    released = threading.Event()
    stuck = publisher.serve("/a", lambda handler: released.wait(30))
    fetcher = client()

    async def race():
        waiting = [asyncio.create_task(fetcher.attempt(stuck)) for _ in range(150)]
        response = await fetcher.attempt(neighbour.serve("/b", "free"))
        still_stuck = not any(task.done() for task in waiting)
        for task in waiting:
            task.cancel()
        released.set()
        return response.content, still_stuck

    assert fetcher.run(race()) == (b"free", True)


def test_a_crawl_delay_spaces_the_requests(client, publisher):
    robots(publisher, "User-agent: *\nCrawl-delay: 0.3")
    started = time.monotonic()
    times = []
    client().get_all([publisher.serve("/a", timed(times))] * 3)
    assert [start - started >= 0.3 * n for n, (start, _) in enumerate(times)] == [True] * 3


def test_a_turn_that_is_more_than_a_moment_away_is_postponed_at_once(client, publisher):
    robots(publisher, "User-agent: *\nCrawl-delay: 5")
    first, *others = client().get_all([publisher.serve("/a")] * 4)
    assert isinstance(first, Response)
    for other in pickle.loads(pickle.dumps(others)):
        assert (type(other), other.host, 0 < other.wait <= 5) == (Postponed, publisher.host, True)
        assert "asks for 5 seconds between requests" in str(other)


def test_links_that_redirect_to_a_slow_host_each_get_a_time(client, publisher, neighbour):
    robots(neighbour, "User-agent: *\nCrawl-delay: 100")
    url = publisher.serve("/a", status=302, headers={"Location": neighbour.serve("/b")})
    results = client().get_all([url] * 4)
    waits = [0, *sorted(one.wait for one in results if isinstance(one, Postponed))]
    assert [90 < later - sooner <= 101 for sooner, later in pairwise(waits)] == [True] * 3


def test_fetches_that_wait_for_their_turn_hold_no_slot(client, publisher):
    robots(publisher, "User-agent: *\nCrawl-delay: 100")
    fetcher = client(host_wait_seconds=1000)
    fetcher.get(url := publisher.serve("/a"))

    async def race():
        waiting = [asyncio.create_task(fetcher.attempt(url)) for _ in range(4)]
        await asyncio.sleep(0.05)
        feed = await asyncio.wait_for(fetcher.attempt(url, robots=False), 30)
        return feed.status, [task.cancel() for task in waiting]

    assert fetcher.run(race()) == (200, [True] * 4)


@pytest.mark.parametrize(("attachment", "page"), [(True, Response), (False, Postponed)])
def test_the_refusal_of_an_image_pauses_only_images(client, publisher, attachment, page):
    fetcher, url = client(), publisher.serve("/a")
    busy = publisher.serve("/busy", status=429, headers={"Retry-After": "86400"})
    assert fetcher.get(busy, attachment=attachment).wait == 86400
    assert isinstance(fetcher.get(url), page)
    assert "asks for a pause" in str(fetcher.get(url, attachment=True))


def test_a_fetch_that_has_begun_waits_out_the_crawl_delay(client, publisher):
    robots(publisher, "User-agent: *\nCrawl-delay: 0.3")
    url = publisher.serve("/a", status=302, headers={"Location": publisher.serve("/b", "end")})
    assert client(host_wait_seconds=0).get(url).content == b"end"


def test_a_short_retry_after_is_waited_out(client, publisher):
    times, fetcher, started = [], client(), time.monotonic()
    assert fetcher.get(publisher.serve("/a", status=429, headers={"Retry-After": "1"})).wait == 1
    fetcher.get(publisher.serve("/b", timed(times)))
    assert times[0][0] - started >= 1


@pytest.mark.parametrize("as_date", [False, True])
def test_a_long_retry_after_postpones_that_host_alone(client, publisher, neighbour, as_date):
    value = formatdate(time.time() + 600, usegmt=True) if as_date else "600"
    fetcher = client()
    busy = fetcher.get(publisher.serve("/a", status=503, headers={"Retry-After": value}))
    later = fetcher.get(publisher.serve("/b"), robots=False)
    assert (type(busy), type(later), publisher.hits("/b")) == (PassingFault, Postponed, 0)
    assert 570 < later.wait <= busy.wait <= 600
    assert isinstance(fetcher.get(neighbour.serve("/c")), Response)


@pytest.mark.parametrize(("value", "wait"), [("soon", 0), ("-5", 0), ("9" * 400, 24 * 3600)])
def test_an_odd_retry_after_does_no_harm(client, publisher, value, wait):
    url = publisher.serve("/a", status=429, headers={"Retry-After": value})
    assert client().get(url).wait == wait
