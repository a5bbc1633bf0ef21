"""What Volto's listings and teasers read about an item in the catalog."""

from typing import Any

from plone import api
from plone.indexer import indexer
from Products.CMFPlone.image_scales.adapters import ImageScales
from zope.component import adapter
from zope.interface import Interface

from collective.feedfiller.content.display import address_of
from collective.feedfiller.content.fillable import source_of
from collective.feedfiller.content.images import lead_name_of
from collective.feedfiller.interfaces import IFeedItem

PROFILE = "plone.volto:default"
# Those that a site can add to the type with a behavior, in the order in which Volto prefers them.
IMAGE_FIELDS = ("preview_image_link", "preview_image", "image")


def is_volto_site() -> bool:
    """Tell whether plone.volto is installed in the current site."""
    return api.portal.get_tool("portal_setup").getLastVersionForProfile(PROFILE) != "unknown"


@adapter(IFeedItem, Interface)
class LeadImageScales(ImageScales):
    """Lists the copy of the lead image as the image field `image`, with no scales."""

    def __call__(self) -> dict[str, Any]:
        fields = super().__call__()
        if is_volto_site() and (name := lead_name_of(self.context)):
            # No size: it is known only once the copy has come, which then needs no indexing.
            fields.setdefault("image", [{"download": address_of("", name)[1:], "scales": {}}])
        return fields


@indexer(IFeedItem)
def image_field(item: Any) -> str:
    """Return the name of the image that stands for the item in a listing, or ""."""
    own = next(filter(vars(item.aq_base).get, IMAGE_FIELDS), "")
    return own or ("image" if lead_name_of(item) else "")


@indexer(IFeedItem)
def head_title(item: Any) -> str:
    """Return the line above a teaser's headline, which names the source and the author."""
    credit = " · ".join(filter(None, [source_of(item), item.author]))
    return vars(item.aq_base).get("head_title") or credit
