"""The site's real addresses, for work that is done outside a visitor's request."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Self


class Root(NamedTuple):
    """An address, and the physical path that it stands for."""

    url: str
    path: tuple[str, ...]

    @classmethod
    def of(cls, request: Any) -> Self:
        path = request.get("VirtualRootPhysicalPath", ("",))
        return cls(request.physicalPathToURL(path), path)

    @contextmanager
    def used_by(self, request: Any) -> Iterator[None]:
        before = request["SERVER_URL"]
        request.other.update(SERVER_URL=self.url, VirtualRootPhysicalPath=self.path)
        try:
            yield
        finally:
            request.other["SERVER_URL"] = before
            del request.other["VirtualRootPhysicalPath"]
