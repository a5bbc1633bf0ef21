"""OPML, in which feed readers swap their lists of feeds."""

from collections.abc import Iterable
from typing import NamedTuple

from lxml import etree
from lxml.builder import E

from collective.feedfiller.errors import Refusal
from collective.feedfiller.limits import LIMITS, Limits
from collective.feedfiller.markup import ILLEGAL
from collective.feedfiller.reasons import Reason, located
from collective.feedfiller.sources import xmltree
from collective.feedfiller.sources.documents import text_of
from collective.feedfiller.sources.lines import FeedLine, as_prefix, connector_in, feed_address
from collective.feedfiller.sources.xmltree import attribute, local_name
from collective.feedfiller.urls import masked

# For what OPML has no attribute for.
NAMESPACE = "urn:collective.feedfiller"
_PREFIX = f"{{{NAMESPACE}}}prefix"
# Between the names of a group and of a group inside it.
_INSIDE = " / "


class Outline(NamedTuple):
    """One feed of an OPML file."""

    line: FeedLine
    title: str = ""
    group: str = ""


class Opml(NamedTuple):
    """The feeds of an OPML file, and a sentence on each outline that was left out."""

    feeds: list[Outline]
    left_out: list[str]


def read_opml(content: bytes, limits: Limits = LIMITS) -> Opml:
    """Return each feed once, from groups of any depth. Raises a Refusal if there is none."""
    root = xmltree.parse(text_of(content, "", limits), limits)
    outlines = [element for element in root.iter("*") if local_name(element) == "outline"]
    if not outlines and not any(local_name(element) == "opml" for element in root.iter("*")):
        raise Refusal(Reason("not_opml", "This is not an OPML file."))
    feeds: dict[str, Outline] = {}
    left_out = []
    for number, outline in enumerate(outlines, 1):
        if not (address := _address(outline)):
            continue
        title = _title(outline, limits)
        try:
            line = FeedLine(as_prefix(outline.get(_PREFIX, "")), feed_address(address))
        except ValueError as error:
            named = f"{number}" + f" (“{masked(title)[:80]}”)" * bool(title)
            place = Reason("outline", "Outline ${outline} of the OPML file", outline=named)
            left_out.append(located(place, error))
        else:
            # Readers fill in the address where they know no title, and it may hold a secret.
            title = "" if "://" in title else title
            feeds.setdefault(line.address, Outline(line, title, _group(outline, limits)))
    if not feeds:
        raise Refusal(
            next(
                iter(left_out),
                Reason("opml_empty", "The OPML file lists no feeds: no outline has an xmlUrl."),
            )
        )
    return Opml(list(feeds.values()), left_out)


def write_opml(title: str, feeds: Iterable[Outline]) -> bytes:
    """Return OPML 2.0 that has each address once. Connectors have no place in it."""
    root = etree.Element("opml", version="2.0", nsmap={"feedfiller": NAMESPACE})
    root.extend([E.head(E.title(ILLEGAL.sub("", title))), body := E.body()])
    groups, written = {"": body}, set()
    for feed in feeds:
        if feed.line.address in written or connector_in(feed.line.address):
            continue
        written.add(feed.line.address)
        texts = feed.title or masked(feed.line.address), feed.group, feed.line.address
        name, group, address = (ILLEGAL.sub("", text) for text in texts)
        if group not in groups:
            groups[group] = etree.SubElement(body, "outline", text=group, title=group)
        values = {"type": "rss", "text": name, "title": name, "xmlUrl": address}
        if prefix := ILLEGAL.sub("", feed.line.prefix).strip():
            values[_PREFIX] = prefix
        etree.SubElement(groups[group], "outline", values)
    return etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True)


def _address(outline: etree._Element) -> str:
    is_feed = attribute(outline, "type").lower() in ("rss", "atom")
    return attribute(outline, "xmlurl") or (attribute(outline, "url") if is_feed else "")


def _title(outline: etree._Element, limits: Limits) -> str:
    title = attribute(outline, "text") or attribute(outline, "title")
    return " ".join(title.split())[: limits.name_length]


def _group(outline: etree._Element, limits: Limits) -> str:
    around = (one for one in outline.iterancestors() if local_name(one) == "outline")
    names = [_title(one, limits) for one in around if not _address(one)][::-1]
    names = names or attribute(outline, "category").partition(",")[0].split("/")
    return _INSIDE.join(filter(None, names))[: limits.name_length]
