"""Saving an entry's enclosures as files inside its item."""

import mimetypes
import re
from posixpath import basename
from typing import Any
from urllib.parse import unquote, urlsplit

from plone.dexterity.utils import createContentInContainer
from plone.namedfile.file import NamedBlobFile

from collective.feedfiller.fetching.response import Response

# Anything else might run scripts in the site's name, if a browser were to display it.
_HARMLESS = re.compile(r"(audio|video)/[\w.-]+|image/(avif|gif|jpeg|png|webp)|application/pdf")
_OPAQUE = "application/octet-stream"


def save_enclosure(item: Any, download: Response) -> None:
    name = " ".join(basename(unquote(urlsplit(download.url).path)).split())[-200:] or "enclosure"
    claims = (download.header("Content-Type").partition(";")[0], mimetypes.guess_type(name)[0])
    types = (claim.strip().lower() for claim in claims if claim)
    file = NamedBlobFile(download.content, filename=name)
    # Set afterwards, or Plone would go by the file's name.
    file.contentType = next(filter(_HARMLESS.fullmatch, types), _OPAQUE)
    saved = createContentInContainer(item, "File", checkConstraints=False, title=name, file=file)
    # Even where files have a workflow, this one is seen by just those who see the item.
    for permission in ("View", "Access contents information"):
        saved.manage_permission(permission, roles=[], acquire=True)
