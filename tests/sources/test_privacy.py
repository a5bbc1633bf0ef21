from html import escape
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from collective.feedfiller.sources.feeds import read_feed
from collective.feedfiller.testing import rss

TOKEN = "f3a9c27d41b8e605"
ADDRESSES = [
    "https://ann:{}@post.example/feeds/all",
    "https://{}@post.example/feeds/all",
    "https://post.example/feeds/all?lang=en&token={}",
    "https://post.example/feeds/all?u={}&lang=en",
    "https://post.example/feeds/all?{}",
    "https://post.example/feeds/{}/all",
    "https://post.example/feeds/{}.xml",
]


def echoing(address, secret):
    body = f'<a href="{escape(address)}">{secret}</a><img src="a.png" alt="{secret}"><a href="#x">'
    return rss(
        {"link": "story", "title": f"For {address}", "description": body, "author": secret},
        {"link": "#two", "category": secret, "guid": address},
        {"link": f"/3?from={quote(address, safe='')}"},
        {"link": f"/4/{secret}?x={secret}#{secret}"},
        {"link": f"https://www.google.com/url?q={quote(f'https://post.example/5?k={secret}')}"},
        f'<title>Six</title><enclosure url="/a.mp3?auth={secret}"/>',
        title=f"Feed of {secret}",
    ).encode()


@pytest.mark.parametrize("form", ADDRESSES)
def test_a_token_reaches_no_entry(form):
    address = form.format(TOKEN)
    feed = read_feed(echoing(address, TOKEN), address)
    assert len(feed.entries) == 6
    assert TOKEN not in repr(feed)


@given(st.text("abXY01-_+/=@ é&", min_size=5, max_size=20), st.sampled_from(ADDRESSES[:3]))
def test_a_password_of_any_spelling_reaches_no_entry(middle, form):
    secret = quote(f"Zq{middle}9", safe="")
    address = form.format(secret)
    assert "Zq" not in repr(read_feed(echoing(address, secret), address))


def test_a_short_password_is_hidden_where_it_stands_as_in_the_address():
    address = "https://ann:pw@post.example/feed?pin=12"
    [entry] = read_feed(rss({"link": "a?pin=12&n=12", "title": address}).encode(), address).entries
    assert entry.link == "https://post.example/a?n=12"
    assert entry.title == "https://***@post.example/feed?***"


def test_the_secret_of_an_address_that_redirected_is_hidden_too():
    asked = [f"https://post.example/feed?token={TOKEN}"]
    assert TOKEN not in repr(read_feed(echoing(*asked, TOKEN), "https://cdn.example/", asked=asked))


@pytest.mark.parametrize(
    "query",
    [
        "lang=en&id=7",
        "author=annabel",
        "key=sport",
        "session=2025-26",
        "passengers=ferries",
        "q=H5N1a2b3",
        "section=world-news-2026",
    ],
)
def test_harmless_parameters_stay(query):
    content = rss({"link": f"/a?{query}&token={TOKEN}", "title": query}).encode()
    [entry] = read_feed(content, f"https://post.example/feed?{query}&token={TOKEN}").entries
    assert (entry.link, entry.title) == (f"https://post.example/a?{query}", query)


def test_a_section_in_the_path_stays():
    content = rss({"link": "1"}).encode()
    [entry] = read_feed(content, "https://post.example/covid19-h1n1/feed").entries
    assert entry.link == "https://post.example/covid19-h1n1/1"


def test_a_password_that_is_a_word_breaks_no_link():
    content = rss({"link": "/harbour/1"}).encode()
    [entry] = read_feed(content, "https://ann:harbour@harbour.example/feed").entries
    assert entry.link == "https://harbour.example/harbour/1"
