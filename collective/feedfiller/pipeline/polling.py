"""Asking a source for what is new."""

from contextlib import suppress
from hashlib import sha256
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from collective.feedfiller.errors import Refusal
from collective.feedfiller.fetching.response import Response
from collective.feedfiller.pipeline.results import Poll, Validators
from collective.feedfiller.sources.discovery import feed_addresses
from collective.feedfiller.sources.feeds import NotAFeed, read_feed
from collective.feedfiller.sources.privacy import Secrets

if TYPE_CHECKING:
    from collective.feedfiller.pipeline import Pipeline

_ACCEPT = (
    "application/rss+xml, application/atom+xml, application/feed+json, application/xml;q=0.9, "
    "*/*;q=0.8"
)
_NEVER_READ = Validators()
_DISCOVERED_TRIES = 3


async def poll(pipeline: "Pipeline", address: str, validators: Validators = _NEVER_READ) -> Poll:
    """Read the feed at `address`, or the one that the page there names.

    A refusal is a result, and comes with the validators that were given.
    """
    try:
        response = await _get(pipeline, address, validators)
        try:
            return await _read(pipeline, response, [address], validators)
        except NotAFeed:
            # An error page in place of a known feed may name some other feed of the site.
            if validators == _NEVER_READ and (
                found := await _discover(pipeline, response, address)
            ):
                return found
            raise
    except Refusal as refusal:
        with suppress(ValueError):
            refusal.args = (Secrets(address).out_of_text(str(refusal)),)
        gone = refusal.http_status == 410
        return Poll(refusal=refusal.detached(), validators=validators, gone=gone)


async def _get(pipeline: "Pipeline", address: str, validators: Validators) -> Response:
    headers = {
        "Accept": _ACCEPT,
        "If-None-Match": validators.etag,
        "If-Modified-Since": validators.last_modified,
    }
    # robots.txt is for crawlers. A person chose this address.
    return await pipeline.fetcher.get(
        address,
        limit=pipeline.limits.feed_bytes,
        headers={name: value for name, value in headers.items() if value and value.isprintable()},
        robots=False,
    )


async def _read(
    pipeline: "Pipeline", response: Response, asked: list[str], known: Validators
) -> Poll:
    if response.moved_to:
        asked = [*asked, _with_login(response.moved_to, asked[-1])]
    moved_to = "" if asked[-1] == asked[0] else asked[-1]
    if response.status == 304:
        if known == _NEVER_READ:
            raise Refusal("The server says that the feed has not changed, but never sent it.")
        return Poll(validators=known, moved_to=moved_to)
    digest = sha256(response.content).hexdigest()
    validators = Validators(response.header("ETag"), response.header("Last-Modified"), digest)
    if digest == known.digest:
        return Poll(validators=validators, moved_to=moved_to)
    limits = pipeline.limits
    arguments = (response.content, response.url, response.header("Content-Type"), limits, asked)
    feed = await pipeline.processes.run(read_feed, *arguments, seconds=limits.feed_seconds)
    return Poll(feed, validators=validators, moved_to=moved_to)


async def _discover(pipeline: "Pipeline", page: Response, address: str) -> Poll | None:
    candidates = await pipeline.processes.run(
        feed_addresses, page.content, page.url, page.header("Content-Type")
    )
    refusals = []
    for candidate in candidates[:_DISCOVERED_TRIES]:
        feed = _with_login(candidate, address)
        try:
            response = await _get(pipeline, feed, _NEVER_READ)
            return await _read(pipeline, response, [address, feed], _NEVER_READ)
        except Refusal as refusal:
            refusals.append(refusal)
    if refusals:
        first = refusals[0]
        first.args = (f"This is a web page, and the feed that it names fails: {first}",)
        first.http_status = 0  # A 410 from that feed does not mean that the page is gone.
        raise first
    return None


def _with_login(target: str, source: str) -> str:
    """`target` with the user and password of `source`, if they have one origin."""
    new, old = urlsplit(target), urlsplit(source)
    login, at, _ = old.netloc.rpartition("@")
    if not at or _origin(target) != _origin(source):
        return target
    return new._replace(netloc=f"{login}@{new.netloc.rpartition('@')[2]}").geturl()


def _origin(address: str) -> tuple[str, str]:
    parts = urlsplit(address)
    default_port = ":443" if parts.scheme == "https" else ":80"
    return parts.scheme, parts.netloc.rpartition("@")[2].lower().removesuffix(default_port)
