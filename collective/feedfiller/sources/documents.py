"""The limits that a source's bytes pass before any parser sees them."""

from w3lib.encoding import html_to_unicode

from collective.feedfiller.errors import Refusal, too_large
from collective.feedfiller.limits import Limits


def text_of(content: bytes, content_type: str, limits: Limits) -> str:
    if len(content) > limits.feed_bytes:
        raise too_large(limits.feed_bytes)
    # A node of a tree takes forty times the memory of the shortest markup for it.
    if sum(map(content.count, b"<{[")) > limits.feed_tags:
        raise Refusal(f"The file has more than the limit of {limits.feed_tags:,} tags.")
    text = html_to_unicode(content_type, content)[1].lstrip("\ufeff \t\r\n")
    if not text:
        raise Refusal("The file is empty.")
    return text


def check_count(entries: int, limits: Limits) -> None:
    if entries > limits.entries_per_feed:
        raise Refusal(f"The feed has more than the limit of {limits.entries_per_feed:,} entries.")
