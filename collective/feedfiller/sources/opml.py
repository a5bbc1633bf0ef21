"""OPML, in which feed readers swap their lists of feeds."""

from collections.abc import Iterable

from lxml import etree
from lxml.builder import E

from collective.feedfiller.errors import Refusal
from collective.feedfiller.limits import LIMITS, Limits
from collective.feedfiller.markup import ILLEGAL
from collective.feedfiller.sources import xmltree
from collective.feedfiller.sources.documents import text_of
from collective.feedfiller.sources.lines import FeedLine, connector_in, feed_address
from collective.feedfiller.sources.xmltree import attribute, local_name
from collective.feedfiller.urls import masked


def read_opml(content: bytes, limits: Limits = LIMITS) -> list[FeedLine]:
    """Return each feed once, from folders of any depth."""
    root = xmltree.parse(text_of(content, "", limits), limits)
    outlines = [element for element in root.iter("*") if local_name(element) == "outline"]
    if not outlines and not any(local_name(element) == "opml" for element in root.iter("*")):
        raise Refusal("This is not an OPML file.")
    lines = []
    for number, outline in enumerate(outlines, 1):
        address = attribute(outline, "xmlurl")
        if not address and attribute(outline, "type").lower() in ("rss", "atom"):
            address = attribute(outline, "url")
        try:
            lines += [FeedLine("", feed_address(address))] if address else []
        except ValueError as error:
            title = masked(attribute(outline, "text") or attribute(outline, "title"))[:80]
            named = f"Outline {number}" + f" (“{title}”)" * bool(title)
            raise Refusal(f"{named} of the OPML file: {error}") from None
    if not lines:
        raise Refusal("The OPML file lists no feeds: no outline has an xmlUrl.")
    return list(dict.fromkeys(lines))


def write_opml(title: str, feeds: Iterable[tuple[str, str]]) -> bytes:
    """Return OPML 2.0 for `feeds`, each a title and an address. Connectors have no place in it."""
    body = E.body()
    for feed in (feed for feed in feeds if not connector_in(feed[1])):
        name, address = (ILLEGAL.sub("", text) for text in feed)
        body.append(E.outline(type="rss", text=name, title=name, xmlUrl=address))
    root = E.opml(E.head(E.title(ILLEGAL.sub("", title))), body, version="2.0")
    return etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True)
