"""A saved search on an OpenSearch 1.1 engine."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from lxml.etree import _Element

from collective.feedfiller.errors import Refusal
from collective.feedfiller.sources import xmltree
from collective.feedfiller.sources.connectors.base import Connector, Follow, SourcePage
from collective.feedfiller.sources.connectors.window import Window
from collective.feedfiller.sources.feeds import listing_of
from collective.feedfiller.sources.files import Kind
from collective.feedfiller.sources.xmltree import attribute, local_name
from collective.feedfiller.urls import absolute

USUAL_PAGES = 10
_PARAMETER = re.compile(r"\{([\w.:-]+)(\??)\}")
_LEFT_OUT = re.compile(r"(?<=[?&])[^=&?]+=\0(?:&|$)")
_TYPES = ("application/atom+xml", "application/rss+xml", "application/xml", "text/xml")
_METHOD = "{http://a9.com/-/spec/opensearch/extensions/parameters/1.0/}method"
_DISCOVERY = "xpath://*[local-name()='link'][contains(@type, 'opensearchdescription')]/@href"
# Asked for only where the template insists on a count.
_COUNT = 50


@dataclass(frozen=True)
class _Template:
    text: str
    first_index: int = 1
    first_page: int = 1
    encoding: str = "UTF-8"


@dataclass(frozen=True)
class _Results(Follow):
    template: _Template = _Template("")
    index: int = 1


@dataclass(kw_only=True)
class OpenSearch(Connector):
    """`url` is a description document, a page that names one, or a URL template."""

    url: str
    terms: str
    name: str = ""
    title: str = ""
    parameters: Mapping[str, str] = field(default_factory=dict)
    pages: int = USUAL_PAGES

    accept = f"application/opensearchdescription+xml, {', '.join(_TYPES)}, */*;q=0.8"
    may_be_empty = True

    def start(self, window: Window) -> Iterable[Follow]:
        if _PARAMETER.search(self.url):
            return [self._results(_Template(self.url), 1, 1)]
        return [Follow(self.url)]

    def entries(self, page: SourcePage) -> Iterable[Any]:
        if isinstance(page.asked, _Results):
            yield from self._read_results(page, page.asked)
        elif page.file.kind() is Kind.OPENSEARCH:
            template = _template(_root(page), page.url)
            yield self._results(template, template.first_index, 1)
        elif not page.step and (named := page.select(_DISCOVERY)):
            yield Follow(absolute(named[0], page.base_url), step="description")
        else:
            raise Refusal("This is no OpenSearch description document, and names none.")

    def _read_results(self, page: SourcePage, asked: _Results) -> Iterator[Any]:
        listing = listing_of(page.document.source, page.url, page.file.limits)
        yield listing
        if not listing.drafts or asked.number >= self.pages:
            return
        root = _root(page)
        total, start, size = (
            _number(_child_text(root, name))
            for name in ("totalresults", "startindex", "itemsperpage")
        )
        first = asked.template.first_index
        # What was asked for counts where the answer says less: engines mix up 0 and 1.
        start = asked.index if start is None or abs(start - asked.index) == 1 else start
        following = start + min(size or len(listing.drafts), len(listing.drafts))
        # By the standard, a page with no total is the last, unless it links to the next.
        if total is not None and re.search(r"\{(\w+:)?start(Index|Page)\??\}", asked.template.text):
            if following - first < total:
                yield self._results(asked.template, following, asked.number + 1)
        elif link := _next_link(root):
            url = absolute(link, page.url)
            yield _Results(url, number=asked.number + 1, template=asked.template)

    def _results(self, template: _Template, index: int, number: int) -> _Results:
        if self.terms and "searchTerms" not in template.text:
            raise Refusal("The search engine's template has no {searchTerms} for the words.")
        given = {
            "searchTerms": self.terms,
            "startIndex": str(index),
            "startPage": str(template.first_page + number - 1),
            "inputEncoding": template.encoding,
            "outputEncoding": "UTF-8",
            **self.parameters,
        }

        def value(parameter: re.Match[str]) -> str:
            name = re.sub("^(os|opensearch):", "", parameter[1])
            if text := given.get(name):
                return _quoted(text, template.encoding)
            if parameter[2]:
                return "\0"
            if default := {"count": str(_COUNT), "language": "*"}.get(name):
                return default
            if name == "searchTerms":
                raise Refusal("This is a search engine. Put #search=WORDS after its address.")
            raise Refusal(f"The search engine needs a value for {name}, under [parameters].")

        url = _LEFT_OUT.sub("", _PARAMETER.sub(value, template.text))
        url = url.replace("\0", "").rstrip("?&")
        return _Results(url, number=number, template=template, index=index)


def _template(root: _Element, url: str) -> _Template:
    encodings = [text.upper() for text in _texts(root, "inputencoding")]
    encoding = "UTF-8" if not encodings or "UTF-8" in encodings else encodings[0]
    offers = {
        attribute(offer, "type").partition(";")[0].strip().lower(): offer
        for offer in reversed(list(root.iter("*")))
        if local_name(offer) == "url"
        and "results" in (attribute(offer, "rel") or "results").split()
        and (offer.get(_METHOD) or attribute(offer, "method")).lower() in ("", "get")
        and attribute(offer, "template")
    }
    offer = next((offers[kind] for kind in _TYPES if kind in offers), None)
    if offer is None:
        raise Refusal(
            "The search engine gives no results as RSS or Atom. Describe its result page instead."
        )
    index, page = (_number(attribute(offer, name)) for name in ("indexoffset", "pageoffset"))
    text = _with_parameters(absolute(attribute(offer, "template"), url), offer)
    return _Template(text, 1 if index is None else index, 1 if page is None else page, encoding)


def _with_parameters(template: str, offer: _Element) -> str:
    """The Parameter extension, and Firefox's form of it, list the query apart from the template."""
    for child in offer:
        name, value = quote(attribute(child, "name")), attribute(child, "value")
        is_new = f"?{name}=" not in template and f"&{name}=" not in template
        if local_name(child) in ("param", "parameter") and name and value and is_new:
            if attribute(child, "minimum") == "0":
                value = _PARAMETER.sub(r"{\1?}", value)
            mark = "&" if "?" in _PARAMETER.sub("", template) else "?"
            template += f"{mark}{name}={quote(value, safe='{}?:')}"
    return template


def _root(page: SourcePage) -> _Element:
    return xmltree.parse(page.document.source, page.file.limits)


def _texts(root: _Element, name: str) -> Iterator[str]:
    return ((node.text or "").strip() for node in root.iter("*") if local_name(node) == name)


def _child_text(root: _Element, name: str) -> str:
    return next(_texts(root, name), "")


def _next_link(root: _Element) -> str:
    heads = (node for node in root.iter("*") if local_name(node) in ("feed", "channel"))
    links = (node for head in heads for node in head if local_name(node) == "link")
    return next((attribute(link, "href") for link in links if attribute(link, "rel") == "next"), "")


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 19 else None


def _quoted(text: str, encoding: str) -> str:
    try:
        return quote(text, safe="", encoding=encoding)
    except (LookupError, UnicodeError):
        raise Refusal(f"The search cannot be written in {encoding}, as the engine asks.") from None
