import pytest

from collective.feedfiller.errors import Refusal
from collective.feedfiller.sources.lines import FeedLine
from collective.feedfiller.sources.opml import Outline, read_opml, write_opml

OPML = """<?xml version="1.0" encoding="{}"?>
<opml version="1.0"><body><outline text="News">
  <outline text="Café" xmlUrl="https://post.example/café?a=1&amp;copy=2"/>
  <outline text="Sport"><outline type="rss" xmlUrl=" feed://sport.example/rss "/></outline>
  <outline text="Again" xmlUrl="https://post.example/café?a=1&amp;copy=2"/>
  <outline text="A bookmark" type="link" url="https://post.example/"/>
</outline></body></opml>"""
UTF8 = OPML.format("utf-8")


def addresses(content):
    return [feed.line.address for feed in read_opml(content).feeds]


@pytest.mark.parametrize(
    "content",
    [
        UTF8.encode(),
        f"\r\n{UTF8}".encode("utf-8-sig"),
        UTF8.encode("utf-16"),
        OPML.format("iso-8859-1").encode("latin-1"),
        UTF8.replace("xmlUrl", "XMLURL").replace("outline", "Outline").encode(),
        UTF8.replace("&amp;", "&").replace("Café", 'The "Café" <b>').encode(),
        UTF8.replace("/>", ">").encode(),
        UTF8.replace("<body>", '<body xmlns:a=":a" xmlns:b="" a:x=1 b:x=1><b:c></b:c>').encode(),
    ],
)
def test_feeds_in_folders(content):
    assert addresses(content) == [
        "https://post.example/café?a=1&copy=2",
        "http://sport.example/rss",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<rss/>", "not an OPML"),
        ("https://post.example/feed", "not an OPML"),
        ("<opml><body/></opml>", "lists no feeds"),
        ('<opml><outline/><outline xmlUrl="file:///x"/></opml>', "Outline 2 .* must start with"),
        ('<opml><outline text="Mail" xmlUrl="mailto:a"/></opml>', "Outline 1 .“Mail”. of"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(Refusal, match=cause):
        read_opml(text.encode())


def test_an_odd_outline_is_listed_and_the_rest_is_read():
    odd = '<outline text="Letter" xmlUrl="newsletter:0:abc"/></body>'
    opml = read_opml(UTF8.replace("</body>", odd).encode())
    assert [feed[1:] for feed in opml.feeds] == [("Café", "News"), ("", "News / Sport")]
    [why] = opml.left_out
    assert why.startswith("Outline 7 (“Letter”)")


def test_what_is_written_reads_back():
    feeds = [
        Outline(FeedLine("Post: ", "https://post.example/港?a=1&b=|"), '"Post" <&>', "A / B"),
        Outline(FeedLine("", "http://sport.example/")),
    ]
    assert (
        read_opml(write_opml("A & B\x0b", [*feeds, feeds[0]._replace(title="\0")])).feeds == feeds
    )
