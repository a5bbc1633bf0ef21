from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from collective.feedfiller import Article, Flayer, flay
from collective.feedfiller.flaying.registry import Rank
from collective.feedfiller.pipeline.ownership import merge
from collective.feedfiller.sources.entry import Entry
from collective.feedfiller.sources.feeds import read_feed
from collective.feedfiller.testing import rss, story

MARCH, APRIL = datetime(2026, 3, 4, tzinfo=UTC), datetime(2026, 4, 5, tzinfo=UTC)
LATER = datetime.now(UTC) + timedelta(days=30)
ZERO = datetime.fromtimestamp(0, UTC)
FEED = "https://post.example/feed"
LONG = "".join(f"<p>On day {n}, the board heard the ferry crews once more.</p>" for n in range(90))


def entry_of(*args, **kwargs):
    return read_feed(rss(*args, **kwargs).encode(), FEED).entries[0]


def test_the_feed_owns_title_and_date_and_the_page_owns_the_credits():
    entry = Entry("1", title="F", published=MARCH, author="F", rights="F", language="fr")
    page = Article("<p>P</p>", "P", ("P",), "P", published=APRIL, language="pt")
    assert merge(page, entry) == Article("<p>P</p>", "F", ("P",), "P", "", MARCH, "pt")
    assert merge(Article(), entry) == Article("", "F", ("F",), "F", "", MARCH, "fr")


def test_what_a_flayer_names_wins(fill, publisher, flayers):
    class Post(Flayer):
        def body(self, page):
            return page.soup.article.p

        def title(self, page):
            return "Named"

        def published(self, page):
            return APRIL

        def author(self, page):
            return None

    flayers.register(publisher.host, Post)
    article = fill(publisher.serve("/a", story()), feed_body=LONG).article
    assert (article.flayer, set(article.named)) == ("Post", {"body", "title", "published"})
    merged = merge(article, Entry("1", title="Feed", published=MARCH))
    assert (merged.title, merged.published, merged.author) == ("Named", APRIL, "Harbour Desk")


def test_the_built_in_flayers_name_nothing():
    assert flay(story().encode(), "https://post.example/a").named == ()


def test_a_title_made_from_the_summary_gives_way():
    entry = entry_of({"link": "/a", "description": "The pier is closed."})
    assert merge(None, entry).title == "The pier is closed."
    assert merge(Article(title="Piers"), entry).title == "Piers"


@pytest.mark.parametrize(
    ("feed", "page", "right"),
    [(ZERO, APRIL, APRIL), (LATER, APRIL, APRIL), (ZERO, None, None), (LATER, None, LATER)],
)
def test_a_date_that_cannot_be_right_gives_way(feed, page, right):
    assert merge(Article(published=page), Entry("1", published=feed)).published == right


def test_a_feed_tells_rights_and_language():
    feed = rss({"link": "/a"}, {"link": "/b", "copyright": "© Ada"}).replace(
        "<channel>", "<channel><language>pt-br</language><copyright>© Post</copyright>"
    )
    entries = read_feed(feed.encode(), FEED).entries
    assert [(e.rights, e.language) for e in entries] == [("© Post", "pt-BR"), ("© Ada", "pt-BR")]


WORDS, DATES = st.sampled_from(["", "a", "b"]), st.sampled_from([None, ZERO, MARCH, LATER])
NAMED = st.sampled_from([(), ("title",), ("published", "body")])


@given(
    st.none() | st.builds(Article, WORDS, WORDS, copyright=WORDS, published=DATES, named=NAMED),
    st.builds(Entry, WORDS, title=WORDS, body=WORDS, published=DATES, untitled=st.booleans()),
)
def test_merging_again_changes_nothing(article, entry):
    once = merge(article, entry)
    assert merge(once, entry) == once
    assert once.body == (article or entry).body


MENU = "".join(f'<li><a href="/{n}">Section number {n}</a></li>' for n in range(30))
SMALL_PRINT = "<p>Harbour Post Ltd is registered at the Old Customs House, by the north pier.</p>"


@pytest.mark.parametrize("automatic", [True, False])
@pytest.mark.parametrize(
    "around",
    [
        f"<nav><ul>{MENU}</ul></nav>",
        f"<ul>{MENU}</ul><p>Loading…</p><p>© 2026 Harbour Post. All rights reserved.</p>",
        f"<header><img src=logo.png><h1>Post</h1>{MENU}</header><footer>{SMALL_PRINT}</footer>",
        f"<div class=menu>Home | News</div><div id=footer>{SMALL_PRINT}</div>",
    ],
    ids=range(4),
)
def test_menus_around_an_empty_mount_are_no_article(fill, publisher, flayers, around, automatic):
    if not automatic:
        flayers.unregister("*", Rank.BUILT_IN)
    html = f"<title>Post</title>{around}<div id=root></div><script src=app.js></script>"
    url = publisher.serve("/a", html)
    outcome = fill(url, feed_body="<p>A good teaser.</p>")
    assert (outcome.status, "JavaScript" in outcome.reason) == ("skipped", True)
    assert fill(url, feed_body=LONG).article.flayer == "feed"


@pytest.mark.parametrize("automatic", [True, False])
@pytest.mark.parametrize(
    "text", ["<p>The pier is closed today.</p>", "<figure><img src=comic.png width=900></figure>"]
)
def test_a_very_short_article_is_one(fill, publisher, flayers, text, automatic):
    if not automatic:
        flayers.unregister("*", Rank.BUILT_IN)
    html = f"<nav>{MENU}</nav><article><h1>Pier</h1>{text}</article><script src=a.js></script>"
    assert fill(publisher.serve("/a", html)).status == "filled"


@pytest.mark.parametrize("automatic", [True, False])
def test_an_article_in_a_box_named_for_its_sidebar_is_one(fill, publisher, flayers, automatic):
    if not automatic:
        flayers.unregister("*", Rank.BUILT_IN)
    text = story().partition("</h1>")[2].partition("</article>")[0]
    html = f'<div class="with-sidebar">{text}</div><script src=a.js></script>'
    assert "piers number 6" in fill(publisher.serve("/a", html)).article.text


LOCKED = '<script type="application/ld+json">{"isAccessibleForFree": false%s}</script>'
CUT = (
    "<p>The divers came up at noon, after four hours under the north pier, and what they told the "
    "members of the harbour board was"
)


@pytest.mark.parametrize(
    ("tail", "head", "complete"),
    [
        ("", "", True),
        ("", LOCKED % "", True),
        (f"{CUT}…</p>", "", True),
        (f"{CUT}…</p>", LOCKED % "", False),
        (f"{CUT}</p>", LOCKED % "", False),
        ("", LOCKED % ', "wordCount": 4000', False),
        ("<p>Subscribe to continue reading.</p>", "", False),
    ],
    ids=range(7),
)
def test_a_paywalled_beginning_is_incomplete(fill, publisher, tail, head, complete):
    html = story(head=head, tail=LONG + tail)
    assert fill(publisher.serve("/a", html)).article.complete is complete
    assert flay(html.encode(), "https://post.example/a").complete is complete


def test_a_story_with_a_page_missing_is_incomplete_also_on_a_refill(fill, publisher):
    url = publisher.serve("/a", story(tail='<a rel="next" href="/a?page=2">Next page</a>'))
    publisher.serve("/a?page=2", status=404)
    outcome = fill(url)
    assert not outcome.article.complete
    assert not fill(outcome.pages).article.complete
    assert fill(url, feed_body=LONG).article.complete
    assert not fill(url, feed_body=f"{LONG}<p>Read more</p>").article.complete
    publisher.serve("/a?page=2", story("ropes"))
    assert fill(url).article.complete
