"""Fills entries with their articles, for `feedfiller grab` and `feedfiller import`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from collective.feedfiller.fetching.response import Response
from collective.feedfiller.flaying.page import Teaser
from collective.feedfiller.flaying.registry import FlayerRegistry
from collective.feedfiller.limits import LIMITS, PATIENT
from collective.feedfiller.pipeline.pacing import Pacer
from collective.feedfiller.pipeline.results import Outcome
from collective.feedfiller.sources.entry import Entry

if TYPE_CHECKING:
    from collective.feedfiller.pipeline import Pipeline


class Filler:
    """Fills many entries side by side, and tries a page again after a passing fault."""

    def __init__(self, flayers: FlayerRegistry) -> None:
        self._flayers = flayers
        self._pacer = Pacer(LIMITS, PATIENT.host_wait_seconds)

    async def fill(
        self,
        pipeline: "Pipeline",
        entry: Entry,
        stored: Sequence[Response] = (),
        fetched: Response | None = None,
    ) -> Outcome:
        """Return the outcome for `entry`, from its `stored` pages or else from its link.

        `fetched` is the link's page, if a connector has downloaded that already.
        """
        teaser = Teaser(entry.title, entry.summary)
        given: dict[str, Any] = {
            "flayers": self._flayers,
            "teaser": teaser,
            "feed_body": entry.body,
        }
        if stored:
            outcome = await pipeline.refill(stored, **given)
        else:
            fill = partial(pipeline.fill, entry.link, fetched=fetched, **given)
            outcome = await self._pacer.fill(entry.link, fill, LIMITS.retry_seconds)
        outcome = await pipeline.with_language(outcome, entry.language)
        # Many outcomes may wait behind a slow one, and none needs its pages' bytes.
        return replace(outcome, pages=tuple(replace(page, content=b"") for page in outcome.pages))
