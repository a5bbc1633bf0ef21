import pytest

from collective.feedfiller.errors import Refusal
from collective.feedfiller.sources.opml import read_opml, write_opml

OPML = """<?xml version="1.0" encoding="{}"?>
<opml version="1.0"><body><outline text="News">
  <outline text="Café" xmlUrl="https://post.example/café?a=1&amp;copy=2"/>
  <outline text="Sport"><outline type="rss" xmlUrl=" feed://sport.example/rss "/></outline>
  <outline text="Again" xmlUrl="https://post.example/café?a=1&amp;copy=2"/>
  <outline text="A bookmark" type="link" url="https://post.example/"/>
</outline></body></opml>"""
UTF8 = OPML.format("utf-8")


def addresses(content):
    return [line.address for line in read_opml(content)]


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


def test_what_is_written_reads_back():
    feeds = [('"Post" <&>\0', "https://post.example/港?a=1&b=|"), ("", "http://sport.example/")]
    assert addresses(write_opml("A & B\x0b", feeds)) == [address for _, address in feeds]
