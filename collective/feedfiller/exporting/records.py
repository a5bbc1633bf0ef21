"""What an export says about one item."""

from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

from Acquisition import aq_base

from collective.feedfiller.connecting.ownfields import fields_of
from collective.feedfiller.content import edits, rawpages
from collective.feedfiller.content.fillable import ARTICLE_FIELDS, link_of, source_of
from collective.feedfiller.content.indexers import article_date_of
from collective.feedfiller.flaying.sanitizer import sanitize
from collective.feedfiller.flaying.text import plain_text


def record_of(item: Any) -> dict[str, Any]:
    link = link_of(item)
    body = (
        sanitize(item.text.output_relative_to(item) or "", item.absolute_url()) if item.text else ""
    )
    pages = [
        {
            "url": page.url,
            "fetched": _in_utc(page.fetched),
            "sha256": sha256(page.content).hexdigest(),
        }
        for page in rawpages.read(item)
    ]
    first = pages[0] if pages else {}
    # A listing dates an undated story by its arrival, which would mislead a study.
    date, arrived = article_date_of(item), item.created()
    return {
        "id": item.UID(),
        "title": item.Title(),
        "published": None if date.equalTo(arrived) else _in_utc(date.asdatetime()),
        "arrived": _in_utc(arrived.asdatetime()),
        "source": source_of(item) or None,
        "author": item.author,
        "language": item.article_language,
        "tags": list(item.Subject()),
        "teaser": item.Description(),
        "copyright": item.copyright,
        "license": item.license,
        "mining_reservation": item.mining_reservation,
        "feed": getattr(aq_base(item), "feed_title", None),
        "duplicate_of": getattr(aq_base(item), "duplicate_of", None),
        "url": item.absolute_url(),
        "link": link or None,
        "final_url": item.final_url,
        "canonical_url": item.canonical_url,
        "image_url": item.image_url,
        "fill_status": item.fill_status,
        "fill_reason": item.fill_reason,
        "flayer": item.flayer,
        "edited": bool(edits.edited(item, *ARTICLE_FIELDS)),
        "fetched": first.get("fetched"),
        "raw_sha256": first.get("sha256"),
        "text": plain_text(body),
        "body": body,
        "pages": pages,
        "fields": fields_of(item),
    }


def _in_utc(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds")
