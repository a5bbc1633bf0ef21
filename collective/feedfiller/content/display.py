"""Putting the copies in the place of remote images.

The stored body keeps the original addresses, so it survives a move, and exports tell the truth.
"""

import re
from html import unescape
from typing import Any

from collective.feedfiller.content.images import REMOTE_IMAGE, copies_of, name_of

# As in a body that an editor has written.
_WITH_REFERRER = re.compile(r'<img(?=(?: (?!referrerpolicy=)[\w-]+="[^"]*")*+ ?/?>)')


def address_of(item_url: str, name: str) -> str:
    """Volto passes addresses of this form on to Plone."""
    return f"{item_url}/@@display-file/{name}"


def body_of(item: Any) -> str:
    """The article as safe HTML for a reader."""
    copies = copies_of(item)

    def local(image: re.Match[str]) -> str:
        name = name_of(unescape(image[2]))
        return image[1] + address_of(item.absolute_url(), name) if copies.get(name) else image[0]

    html = (item.text and item.text.output_relative_to(item)) or ""
    return _WITH_REFERRER.sub('<img referrerpolicy="no-referrer"', REMOTE_IMAGE.sub(local, html))


def lead_image_of(item: Any) -> dict[str, Any] | None:
    """In the shape that plone.restapi gives to an image field."""
    name = name_of(item.image_url or "")
    if not (copy := copies_of(item).get(name)):
        return None
    return {
        "download": address_of(item.absolute_url(), name),
        "content-type": f"image/{copy['format'].lower()}",
        "filename": f"{name}.{copy['format'].lower()}",
        "scales": {},
        **{key: copy[key] for key in ("width", "height", "size")},
    }
