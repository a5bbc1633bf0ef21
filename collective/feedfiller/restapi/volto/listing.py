"""The search behind the listing on a feed folder's page."""

from typing import Any

from DateTime import DateTime
from plone.restapi.services.querystringsearch.get import QuerystringSearchPost

from collective.feedfiller.content.dates import localized
from collective.feedfiller.restapi.volto.blocks import wants_blocks


class CreditedSearch(QuerystringSearchPost):
    """Starts each description with the item's source and date, as Volto lists nothing else."""

    def reply(self) -> dict[str, Any]:
        found = super().reply()
        for summary in found["items"] if wants_blocks(self.context, self.request) else ():
            if summary.get("head_title") and summary.get("article_date"):
                credit = f"{summary['head_title']} · {localized(DateTime(summary['article_date']))}"
                summary["description"] = " — ".join(filter(None, [credit, summary["description"]]))
        return found
