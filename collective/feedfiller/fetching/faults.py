"""What went wrong with a request, as a refusal that names no more than the host."""

import errno
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from http.client import responses
from urllib.parse import urlsplit

import aiohttp

from collective.feedfiller.errors import Blocked, PassingFault, Refusal
from collective.feedfiller.fetching.guard import SETTING, ForbiddenAddress
from collective.feedfiller.fetching.response import Response
from collective.feedfiller.limits import Limits

_WALLS = {
    401: "asks for a password",
    402: "asks for payment",
    403: "refuses access",
    451: "withholds the page for legal reasons",
}
_MISSING = {404: "has nothing at this address", 410: "has removed this address for good"}
_PASSING = {407: "is behind a proxy that asks for a password", 408: "gave up waiting"}
_PASSING |= dict.fromkeys((425, 429), "asks for fewer requests")
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")
_NETWORK_FAULTS = {
    aiohttp.ClientHttpProxyError: "The proxy refused to connect to {}.",
    aiohttp.ClientProxyConnectionError: "The proxy that leads to {} does not answer.",
    aiohttp.ClientConnectorDNSError: "The host name {} was not found.",
    aiohttp.ClientConnectorCertificateError: "The certificate of {} is not valid.",
    aiohttp.ClientSSLError: "No secure connection to {} could be agreed.",
    aiohttp.ClientConnectorError: "{} does not accept connections.",
    aiohttp.ClientResponseError: "{} sent an answer that cannot be read as HTTP.",
    Exception: "The connection to {} dropped before the whole answer had come.",
}


def check_status(response: Response, limits: Limits) -> None:
    """Refuse any answer but a success or "not modified"."""
    status = response.status

    def reason(what: str) -> str:
        answer = f"HTTP {status} {responses.get(status, '')}".strip()
        return f"{urlsplit(response.url).hostname} {what} ({answer})."

    refusal: Refusal
    if any(response.header(name) in ("challenge", "captcha") for name in _CHALLENGE_HEADERS):
        refusal = Blocked(reason("shows a bot check"))
    elif 200 <= status < 300 or status == 304:
        return
    elif status in _WALLS:
        refusal = Blocked(reason(_WALLS[status]))
    elif status in _PASSING or 500 <= status < 600:
        what = _PASSING.get(status, "is out of order")
        refusal = PassingFault(reason(what), retry_after(response, limits))
    else:
        refusal = Refusal(reason(_MISSING.get(status, "did not send the page")))
    refusal.http_status = status
    raise refusal


def retry_after(response: Response, limits: Limits) -> float:
    """Return the seconds for which the server wants to be left alone."""
    value, seconds = response.header("Retry-After"), 0.0
    with suppress(ValueError, OverflowError):
        if value.replace(".", "", 1).isdecimal():
            seconds = float(value)
        else:
            # By the server's own clock, which may be wrong.
            now = _timestamp(response.header("Date") or response.fetched.ctime())
            seconds = _timestamp(value) - now
    return max(0, min(seconds, limits.retry_after_seconds))


def network_refusal(error: Exception, host: str, limits: Limits) -> Refusal:
    """Return the refusal for a network error, without its text, which may hold the address."""
    if isinstance(getattr(error, "os_error", error), ForbiddenAddress):
        return Blocked(
            f"{host} is a private or local address. "
            f"Those are fetched only if the server's operator lists them in {SETTING}."
        )
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
        return PassingFault("The disk that holds temporary files is full.")
    if isinstance(error, TimeoutError):
        return PassingFault(
            f"{host} did not send its answer within the limit of {limits.fetch_seconds:g} seconds."
        )
    if isinstance(error, aiohttp.InvalidURL | UnicodeError):
        return Refusal("The address is not a valid web address.")
    reason = next(text for kind, text in _NETWORK_FAULTS.items() if isinstance(error, kind))
    return PassingFault(reason.format(host))


def _timestamp(http_date: str) -> float:
    moment = parsedate_to_datetime(http_date)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
