"""Downloading a stored page."""

from Products.Five import BrowserView
from zExceptions import NotFound
from zope.interface import implementer

from collective.feedfiller.browser.challenges import IForScripts
from collective.feedfiller.content import rawpages


@implementer(IForScripts)
class RawPage(BrowserView):
    """`?page=2` gives the second page of an article."""

    def __call__(self) -> bytes:
        number = str(self.request.form.get("page", "1"))
        pages = {str(n): page for n, page in enumerate(rawpages.read(self.context), 1)}
        if number not in pages:
            raise NotFound("This item has no such stored page.")
        # The page is a stranger's, scripts and all: no browser may take it for one of the site's.
        headers = {
            "Content-Type": "application/octet-stream",
            "Content-Disposition": f'attachment; filename="page-{number}.txt"',
            "X-Content-Type-Options": "nosniff",
            "Content-Security-Policy": "sandbox",
            "Cache-Control": "private, no-store",
        }
        for name, value in headers.items():
            self.request.response.setHeader(name, value)
        return pages[number].content
