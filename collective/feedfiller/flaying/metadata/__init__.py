"""What a page says about its article."""

from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from collective.feedfiller.flaying.metadata.linkeddata import Thing, read_linked_data

if TYPE_CHECKING:
    from collective.feedfiller.flaying.page import Page


class Metadata:
    authors: tuple[str, ...] = ()
    copyright = license = language = image = canonical_url = mining_reservation = ""
    published: datetime | None = None

    def __init__(self, page: "Page") -> None:
        self.page = page

    @cached_property
    def title(self) -> str:
        return " ".join((self.page.tree.findtext(".//title") or "").split())

    @cached_property
    def linked_data(self) -> list[Thing]:
        return read_linked_data(self.page.tree)
