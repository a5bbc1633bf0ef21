"""Reading one item."""

from typing import Any

from Acquisition import aq_base, aq_inner, aq_parent
from plone import api
from plone.app.layout.viewlets import ViewletBase
from Products.Five import BrowserView
from w3lib.url import safe_url_string

from collective.feedfiller.browser.labels import STATUS_LABELS
from collective.feedfiller.content import edits, rawpages
from collective.feedfiller.content.fillable import link_of, source_of
from collective.feedfiller.content.indexers import article_date_of
from collective.feedfiller.content.origin import origin_of
from collective.feedfiller.filling.storing import ARTICLE_FIELDS
from collective.feedfiller.urls import absolute


class ItemView(BrowserView):
    def __call__(self) -> Any:
        item = self.context
        redirects = getattr(aq_base(aq_parent(aq_inner(item))), "redirect", False)
        if redirects and link_of(item) and not can_edit(item):
            return self.request.response.redirect(safe_url_string(link_of(item)))
        return self.index()

    def files(self) -> Any:
        return api.content.find(self.context, depth=1, portal_type="File", sort_on="id")

    def unsaved_enclosures(self) -> list[tuple[str, str | None]]:
        """Each with why it was not saved, or None while it is still to be fetched."""
        problems = dict(origin_of(self.context).enclosures)
        return [
            (url, problems.get(url)) for url in self.context.enclosures if problems.get(url) != ""
        ]

    def first_copy(self) -> Any:
        uid = self.context.duplicate_of
        return next(iter(api.content.find(UID=uid)), None) if uid else None


class ArticleViewlet(ViewletBase):
    """The byline above an article and the credits below it, on any type with the behavior."""

    def update(self) -> None:
        item = self.context
        self.link = item.final_url or link_of(item)
        self.source = source_of(item)
        self.date = article_date_of(item)
        self.license_url = absolute(item.license or "", "")
        self.status = STATUS_LABELS[item.fill_status]
        self.can_edit = can_edit(item)

    def is_edited(self) -> bool:
        return bool(edits.edited(self.context, *ARTICLE_FIELDS))

    def has_pages(self) -> bool:
        return rawpages.has_pages(self.context)

    def may(self, permission: str) -> bool:
        return api.user.has_permission(permission, obj=self.context)


def can_edit(item: Any) -> bool:
    return api.user.has_permission("Modify portal content", obj=item)
