import pytest

from collective.feedfiller import Flayer
from collective.feedfiller.errors import PassingFault
from collective.feedfiller.flaying.article import Article
from collective.feedfiller.flaying.joining import join
from collective.feedfiller.flaying.page import Page
from collective.feedfiller.testing import story

SLUG = "/news/piers-to-be-mended"


def pager(href, label="Next"):
    return f'<div class="pagination"><a href="{href}">{label}</a></div>'


@pytest.mark.parametrize(
    ("here", "html", "there"),
    [
        ("/a", '<a href="?page=2">The cost of it all</a>', "/a?page=2"),
        ("/a?utm_source=rss", '<link rel="next" href="/a?page=2">', "/a?page=2"),
        (
            "/a?id=7&page=2",
            '<a href="?id=7&page=1">1</a><a href="?page=3&id=7">3</a>',
            "/a?page=3&id=7",
        ),
        ("/a", '<a href="?page=1">1</a><a href="?page=2#top">2</a>', "/a?page=2"),
        ("/a", '<a href="?page=1">2</a><a href="?page=2">3</a>', "/a?page=1"),
        (f"{SLUG}/", f'<link rel="next" href="{SLUG}/2/">', f"{SLUG}/2/"),
        (SLUG, f'<a href="{SLUG}/seite-2">Weiter</a>', f"{SLUG}/seite-2"),
        ("/x-4711.html", '<a href="/x-4711-p2.html">2</a>', "/x-4711-p2.html"),
        ("/n/4711.html", '<a href="4711_2.html">下一页</a>', "/n/4711_2.html"),
        ("/story/1", '<a href="/story/2">Next page</a>', "/story/2"),
        ("/caf%C3%A9", '<a href="/café?page=2">2</a>', "/café?page=2"),
        ("/intro", '<p>Page 1 of 2 <a rel="next" href="/end">Next page</a></p>', "/end"),
        ("/intro", '<a rel="next" href="/end">Next page</a>', None),
        (SLUG, '<link rel="next" href="/news/ropes-to-be-tarred">', None),
        (SLUG, pager(f"{SLUG}-2"), None),
        ("/story/1", pager("/story/2"), None),
        ("/story/7", '<a rel="next" href="/story/8">Story 8</a>', None),
        ("/?p=7", '<a rel="next" href="/?p=8">Next</a>', None),
        ("/diary/2026/03/04", pager("/diary/2026/03/05"), None),
        (f"{SLUG}-part-1", pager(f"{SLUG}-part-2", "Part 2"), None),
        (SLUG, pager(f"{SLUG}/2", "Next post"), None),
        (SLUG, pager(f"{SLUG}/comment-page-2/"), None),
        (SLUG, pager("?cpage=2"), None),
        (SLUG, f'<div id="comments">{pager("?page=2")}</div>', None),
        (SLUG, pager("/news?page=2", "Next page"), None),
        (SLUG, pager(f"https://other.example{SLUG}?page=2"), None),
        ("/", pager("/page/2/"), None),
    ],
)
def test_a_next_page_is_told_from_other_links(here, html, there):
    found = Flayer().next_page(Page(html.encode(), f"https://post.example{here}"))
    assert found == (there and f"https://post.example{there}")


def serve_pages(publisher, count, last_tail=""):
    for number in range(1, count + 1):
        tail = pager(f"?n={number + 1}") if number < count else last_tail
        html = story(f"topic{number}", tail=tail).replace(f"All about topic{number}", "Piers")
        publisher.serve(f"/a?n={number}" if number > 1 else "/a", html)
    return publisher.url("/a")


def topics(outcome):
    return [number for number in range(1, 9) if f"topic{number} number 6" in outcome.article.text]


def test_pages_are_joined_kept_and_refilled(fill, publisher):
    outcome = fill(serve_pages(publisher, 3))
    assert (topics(outcome), len(outcome.pages), outcome.reason) == ([1, 2, 3], 3, "")
    assert outcome.article.text.count("Piers") <= 1
    assert "Next" not in outcome.article.text
    assert fill(outcome.pages) == outcome


def test_a_password_serves_every_page(fill, publisher):
    outcome = fill(serve_pages(publisher, 2).replace("//", "//ada:secret@"))
    assert publisher.requests[-1][0] == "/a?n=2"
    assert publisher.requests[-1][1]["Authorization"]
    assert "secret" not in repr(outcome)


def test_a_page_that_comes_again_ends_the_article(fill, publisher):
    outcome = fill(serve_pages(publisher, 2, pager("?n=3")))  # Page 3 is page 1 again.
    assert outcome.article.text.count("topic1 number 6") == 1
    assert (topics(outcome), outcome.reason, publisher.hits("/a?n=2")) == ([1, 2], "", 1)
    assert fill(outcome.pages) == outcome


def test_a_flayer_names_the_next_page_and_cannot_loop(fill, publisher, flayers):
    class Circular(Flayer):
        def next_page(self, page):
            return "/b" if page.url.endswith("/a") else "/a#top"

    flayers.register(publisher.host, Circular)
    publisher.serve("/b", story("topic2"))
    assert topics(fill(publisher.serve("/a", story("topic1")))) == [1, 2]
    assert publisher.hits("/a") == 1


def test_the_page_limit_is_named(fill, publisher):
    outcome = fill(serve_pages(publisher, 5), {"pages_per_article": 3})
    assert (topics(outcome), publisher.hits("/a?n=4")) == ([1, 2, 3], 0)
    assert "limit of 3 pages" in outcome.reason


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"status": 404}, "HTTP 404"),
        ({"body": "<p>Subscribe to continue reading.</p>"}, "paywall"),
        ({"status": 302, "headers": {"Location": "/other"}}, "redirects"),
    ],
)
def test_a_page_that_is_lost_for_good_is_named(fill, publisher, answer, cause):
    url = serve_pages(publisher, 3)
    publisher.serve("/a?n=3", **answer)
    publisher.serve("/other", story("topic7"))
    outcome = fill(url)
    assert topics(outcome) == [1, 2]
    assert "incomplete, because page 3 failed" in outcome.reason
    assert cause in outcome.reason
    assert "incomplete" in fill(outcome.pages).reason


def test_a_page_that_may_come_later_fails_the_try(fill, publisher):
    url = serve_pages(publisher, 2)
    publisher.serve("/a?n=2", status=503, headers={"Retry-After": "60"})
    outcome = fill(url)
    assert (outcome.article, type(outcome.refusal), outcome.refusal.wait) == (
        None,
        PassingFault,
        60,
    )
    assert "Page 2" in outcome.reason


def test_joining_drops_what_frames_each_page_and_keeps_a_refrain():
    urls = ["https://post.example/a", "https://post.example/a?page=2"]
    frame = '<p>In short.</p>{}<p>Pages: 1 <a href="https://post.example/a?page=2">2</a></p>'
    first = frame.format("<p>One.</p><p>Refrain.</p>")
    second = "<h2>Piers – page 2</h2>" + frame.format("<p>Two.</p><p>Refrain.</p><p>Three.</p>")
    article = join([Article(first, "Piers"), Article(second)], urls)
    assert article.text == "In short.\nOne.\nRefrain.\nTwo.\nRefrain.\nThree."
