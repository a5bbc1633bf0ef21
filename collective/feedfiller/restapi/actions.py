"""The services that read and change feeds, triage and digests."""

from typing import Any

from plone.restapi.serializer.converters import json_compatible
from plone.restapi.services import Service
from zExceptions import NotFound

from collective.feedfiller.queueing.feedlist import FeedList
from collective.feedfiller.restapi.commands import ActionService
from collective.feedfiller.restapi.status import feed_status
from collective.feedfiller.sources.opml import write_opml
from collective.feedfiller.sources.screening import NOT_KEPT
from collective.feedfiller.worker.feedactions import FeedActions
from collective.feedfiller.worker.feedrows import Row, feed_rows
from collective.feedfiller.worker.tasks.finding import search_result


class Feeds(Service):
    """The rows, or the result of a `search`, or with `format=opml` the text of an OPML file."""

    def reply(self) -> dict[str, Any]:
        folder = self.context
        form = {name: str(value) for name, value in self.request.form.items()}
        if form.get("format") == "opml":
            return {"opml": write_opml(folder.Title(), FeedList(folder).outlines()).decode()}
        if search := form.get("search"):
            if (result := search_result(search, FeedList(folder).addresses())) is None:
                raise NotFound("There is no such search.")
            return json_compatible(result)
        rows = feed_rows(folder, form.get("q", ""), form.get("sort", ""))
        return json_compatible({"items": list(map(_row, rows)), "items_total": len(rows)})


class ChangeFeeds(ActionService):
    actions = FeedActions


def _row(row: Row) -> dict[str, Any]:
    feed = row.feed
    return {
        **feed_status(feed),
        **row.details._asdict(),
        "id": feed.source,
        "title": row.title,
        "prefix": feed.prefix.strip(),
        "items_last_week": feed.items_of_the_week,
        "left_out": [
            {"skip_line": None if line == NOT_KEPT else line, "count": count}
            for line, count in feed.left_out.items()
        ],
    }
