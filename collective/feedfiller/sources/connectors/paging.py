"""How far a listing is read."""

from dataclasses import dataclass

from collective.feedfiller.sources.connectors.fields import Field

USUAL_PAGES = 10


@dataclass(frozen=True)
class Paging:
    next: Field | None = None
    most: int = 1
    # What {page} is on the first page, and how much it grows.
    start: int = 1
    step: int = 1


def more_pages(most: int) -> str:
    return f"No page past number {most:,} was read. paging.max sets how many are."
