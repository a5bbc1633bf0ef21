"""Serving a copy to those who may see its item."""

from typing import Any

from plone.namedfile.browser import DisplayFile
from Products.Five import BrowserView
from zope.interface import implementer
from zope.publisher.interfaces import IPublishTraverse

from collective.feedfiller.content.images import NAME_PREFIX, copies_of, name_of
from collective.feedfiller.pipeline.images import FORMATS

# A listing reads only the catalog, which does not know whether a lead image has arrived.
PLACEHOLDER = (
    b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 96 54" fill="gray" opacity=".25">'
    b'<circle cx="43" cy="22" r="2"/><path d="M39 33l5-6 3 3 5-7 5 10z"/></svg>'
)


@implementer(IPublishTraverse)
class KeptImage(BrowserView):
    """No subclass of Plone's view of this name, whose caching rule would keep a placeholder."""

    name = ""

    def publishTraverse(self, request: Any, name: str) -> Any:
        if not name.startswith(NAME_PREFIX):
            return DisplayFile(self.context, request).publishTraverse(request, name)
        self.name = name
        return self

    @property
    def is_lead(self) -> bool:
        return self.name == name_of(self.context.image_url or "")

    def __call__(self) -> Any:
        copy = copies_of(self.context).get(self.name)
        if not copy or copy["format"] not in FORMATS:
            return self._send(PLACEHOLDER, "image/svg+xml", "no-store")
        with copy["blob"].open() as blob:
            content = blob.read()
        return self._send(content, f"image/{copy['format'].lower()}", "private, max-age=86400")

    def _send(self, content: bytes, content_type: str, caching: str) -> bytes:
        response = self.request.response
        response.setHeader("Content-Type", content_type)
        response.setHeader("Cache-Control", caching)
        response.setHeader("X-Content-Type-Options", "nosniff")
        response.setHeader("Content-Security-Policy", "sandbox")
        return content
