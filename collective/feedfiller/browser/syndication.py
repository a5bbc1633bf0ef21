"""Whole articles in Plone's own feeds."""

import re
from html import escape
from typing import Any

import lxml.html
from Acquisition import aq_base
from lxml import etree
from lxml.html.defs import empty_tags
from Products.CMFPlone.browser.syndication.adapters import DexterityItem, FolderFeed
from Products.CMFPlone.browser.syndication.settings import FeedSettings
from zope.i18n import translate

from collective.feedfiller.content.dates import article_date_of
from collective.feedfiller.content.display import body_of
from collective.feedfiller.content.indexers import INDEXES
from collective.feedfiller.content.item import ITEM_TYPE
from collective.feedfiller.content.publication import sends_to_source
from collective.feedfiller.i18n import _
from collective.feedfiller.interfaces import IFeedsContainer
from collective.feedfiller.search.selection import Selection

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class FullTextSettings(FeedSettings):
    """A feed folder, or a collection of articles, has a full-text feed until it is turned off."""

    def __getattr__(self, name: str) -> Any:
        if name in ("enabled", "render_body") and lists_articles(self.context):
            return self._metadata.get(name, True)
        return super().__getattr__(name)


def lists_articles(context: Any) -> bool:
    """Tell whether `context` is a feed folder, or a collection that asks for articles."""
    return IFeedsContainer.providedBy(context) or any(
        row.get("i") in INDEXES or (row.get("i") == "portal_type" and ITEM_TYPE in row.get("v", ()))
        for row in getattr(aq_base(context), "query", None) or ()
    )


class NewestStories(FolderFeed):
    """A folder's feed: each story once, newest first."""

    @property
    def title(self) -> str:
        return _as_text(self.context.Title(), self.context, html_in=("atom.xml",))

    def _brains(self) -> list[Any]:
        selection = Selection.inside(self.context)
        return [selection.brain(record) for record in selection.stories()[: self.limit]]


class ArticleEntry(DexterityItem):
    """One item in a feed, with its whole article."""

    @property
    def title(self) -> str:
        return _for_xml(self.context.Title())

    @property
    def description(self) -> str:
        return _as_text(self.context.Description(), self.context, html_in=("RSS", "rss.xml"))

    @property
    def categories(self) -> list[str]:
        return [_for_xml(tag) for tag in self.context.Subject()]

    @property
    def published(self) -> Any:
        return article_date_of(self.context)

    @property
    def author_name(self) -> str:
        return _for_xml(self.context.author)

    creator = author_name

    @property
    def rights(self) -> str:
        return _for_xml(self.context.copyright)

    @property
    def body(self) -> str:
        item = self.context
        whole = "" if sends_to_source(item) else body_of(item)
        if whole and item.complete is False:
            notice = translate(_("This is not the whole article."), context=item.REQUEST)
            whole += f"<p><em>{escape(notice)}</em></p>"
        return whole or escape(item.Description())

    def render_content_core(self) -> str:
        """Markup that reads the same as HTML, which RSS wants, and as XML, which Atom wants."""
        page = lxml.html.document_fromstring(f"<body><div>{_for_xml(self.body)}</div></body>")
        for element in page.iter(etree.Element):
            if element.tag not in empty_tags:
                element.text = element.text or ""
        return "".join(etree.tostring(part, encoding="unicode") for part in page.body)


def _as_text(text: str, context: Any, html_in: tuple[str, ...]) -> str:
    """For an element that readers take for HTML in some of the feed's formats."""
    view = getattr(context.REQUEST.get("PUBLISHED"), "__name__", "")
    return _for_xml(escape(text, quote=False) if view in html_in else text)


def _for_xml(text: str | None) -> str:
    return _NOT_XML.sub("", text or "")
