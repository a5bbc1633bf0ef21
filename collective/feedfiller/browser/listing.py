"""A folder's items, newest first."""

from functools import cached_property

from plone import api
from plone.base.batch import Batch
from Products.Five import BrowserView

from collective.feedfiller.browser.labels import STATUS_LABELS
from collective.feedfiller.content.item import ITEM_TYPE

PAGE_SIZE = 20


class Listing(BrowserView):
    labels = STATUS_LABELS

    @cached_property
    def batch(self) -> Batch:
        given = str(self.request.form.get("b_start", ""))
        start = int(given) if given.isdecimal() and len(given) < 10 else 0
        brains = api.portal.get_tool("portal_catalog")(
            portal_type=ITEM_TYPE,
            path={"query": "/".join(self.context.getPhysicalPath()), "depth": 1},
            sort_on="article_date",
            sort_order="descending",
            b_start=start,
            b_size=PAGE_SIZE,
        )
        return Batch(brains, PAGE_SIZE, start)

    @property
    def can_edit(self) -> bool:
        return api.user.has_permission("Modify portal content", obj=self.context)
