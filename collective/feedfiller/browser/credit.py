"""Credits items in Plone's own listings and search results.

Their byline shows the catalog's Creator, which `content/credit.py` gives.
"""

from typing import Any
from urllib.parse import urlencode

from plone import api
from plone.app.contentlisting.catalog import CatalogContentListingObject
from plone.app.contentlisting.interfaces import IContentListingObject
from plone.app.layout.viewlets import ViewletBase
from plone.rest.interfaces import IAPIRequest
from Products.CMFPlone.browser.author import AuthorView
from zExceptions import Redirect
from zope.component import getGlobalSiteManager
from zope.globalrequest import getRequest

from collective.feedfiller.content.item import ITEM_TYPE


class CreditedTeaser(CatalogContentListingObject):
    """An item in a listing that shows no bylines."""

    def Description(self) -> str:
        return " — ".join(filter(None, [self.Creator(), super().Description()]))


def listing_object(brain: Any) -> Any:
    """Adapt a brain as Plone does, but put the credit before the teaser if bylines are hidden."""
    if getattr(brain, "portal_type", None) == ITEM_TYPE and _is_a_page_without_bylines():
        return CreditedTeaser(brain)
    return getGlobalSiteManager().getAdapter(brain, IContentListingObject)


def _is_a_page_without_bylines() -> bool:
    """By default, Plone shows visitors none."""
    return (
        api.user.is_anonymous()
        and not IAPIRequest.providedBy(getRequest())
        and not api.portal.get_registry_record("plone.allow_anon_views_about")
    )


def after_traversal(event: Any) -> None:
    """Lead a byline's link to the items with that credit, since no user has such a page."""
    view = event.request["PUBLISHED"]
    if not isinstance(view, AuthorView) or not view.username or api.user.get(userid=view.username):
        return
    if api.content.find(portal_type=ITEM_TYPE, Creator=view.username):
        query = urlencode({"Creator": view.username, "sort_on": "Date", "sort_order": "reverse"})
        raise Redirect(f"{view.context.absolute_url()}/@@search?{query}")


class NoByline(ViewletBase):
    """Takes the place of Plone's byline, which names the account that made the item."""

    def render(self) -> str:
        return ""
