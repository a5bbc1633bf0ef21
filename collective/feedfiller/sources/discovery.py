"""Finding a site's feed from one of its pages."""

import re
from urllib.parse import urlsplit

from collective.feedfiller.flaying.page import Page
from collective.feedfiller.urls import absolute

_FEED_TYPE = re.compile(r"application/((rss|atom|rdf)\+xml|feed\+json)|text/xml")
_FEED_PATH = re.compile(r"/(feed|rss|atom)(/|\.xml|\.json)?$|/index\.xml$|\.(rss|atom)$", re.I)
_COMMENTS = re.compile(r"\bcomments?\b|kommentar|commentaires|comentarios", re.IGNORECASE)


def feed_addresses(content: bytes, url: str, content_type: str) -> list[str]:
    """Likeliest first: the feeds that the page declares, then its links to its own site's feeds."""
    page = Page(content, url, content_type)
    declared, linked = [], []
    host = urlsplit(page.url).hostname
    for element in page.tree.xpath("//link[@href] | //a[@href]"):
        address = absolute(element.get("href").replace("feed://", "http://", 1), page.base_url)
        if not address:
            continue
        relations = element.get("rel", "").lower().split()
        typed = _FEED_TYPE.match(element.get("type", "").strip().lower())
        if "feed" in relations or (typed and "alternate" in relations):
            declared.append((bool(_COMMENTS.search(f"{element.get('title')} {address}")), address))
        elif element.tag == "a":
            parts = urlsplit(address)
            if parts.hostname == host and _FEED_PATH.search(parts.path):
                linked.append(address)
    declared.sort(key=lambda feed: feed[0])
    return list(dict.fromkeys([*(address for _, address in declared), *linked]))
