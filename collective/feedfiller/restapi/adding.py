"""Making and changing a feed item over REST."""

from typing import Any

from plone.restapi.deserializer import json_body
from zope.component import adapter
from zope.interface import Interface

from collective.feedfiller.content.ownership import name_after_link
from collective.feedfiller.interfaces import IFeedItem
from collective.feedfiller.restapi.feedfeeder import OldItemImporter
from collective.feedfiller.restapi.volto.blocks import with_text


@adapter(IFeedItem, Interface)
class ItemDeserializer(OldItemImporter):
    """A new item needs only its link, since its page has the title. Blocks become `text`."""

    def __call__(self, validate_all: bool = False, data: Any = None, **options: Any) -> Any:
        data = json_body(self.request) if data is None else data
        if options.get("create") and not data.get("title") and isinstance(data.get("link"), str):
            name_after_link(self.context, data["link"])
            data = {name: value for name, value in data.items() if name != "title"}
        return super().__call__(
            validate_all, with_text(self.context, self.request, data), **options
        )
