"""Content by its path in the site, as the queue names it."""

from collections.abc import Iterable, Iterator
from typing import Any

from Acquisition import aq_base
from OFS.interfaces import IObjectManager
from plone import api


def path_of(content: Any) -> str:
    """Return the path from the site's root, so that a site may be renamed. It starts with "/"."""
    depth = len(api.portal.get().getPhysicalPath())
    return "/" + "/".join(content.getPhysicalPath()[depth:])


def paths_of_brains(brains: Iterable[Any]) -> Iterator[str]:
    """Yield `path_of` the content that each catalog result stands for."""
    return in_the_site(brain.getPath() for brain in brains)


def in_the_site(physical_paths: Iterable[str]) -> Iterator[str]:
    """Yield `path_of` the content at each of these paths from Zope's root."""
    site = "/".join(api.portal.get().getPhysicalPath())
    return (path.removeprefix(site) for path in physical_paths)


def content_at(path: str) -> Any:
    """Return the content at a `path_of`, or None. Unlike traversal, this acquires nothing."""
    content = api.portal.get()
    for name in filter(None, path.split("/")):
        if not IObjectManager.providedBy(content) or name not in aq_base(content):
            return None
        content = content._getOb(name)
    return content
