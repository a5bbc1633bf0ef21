"""Web addresses."""

import re
from urllib.parse import unquote, urljoin, urlsplit

HIDDEN = "***"

_PLAIN = re.compile(r"https?://[A-Za-z0-9.-]+(?::[0-9]+)?/\S*(?<![?#])")
# The second form is a password with a raw "/", "?" or "#", which makes the address unreadable.
_LOGIN = re.compile(r"^((?:[^/]*//)?)(?:[^/?#]*|[^/?#:@\[]*:(?!//|\d*(?:[/?#]|$)).*)@")
_PARTS = re.compile(r"((?:[^/?#]*//)?[^/?#]*)([^?#]*)(.*)", re.DOTALL)
_VALUE = re.compile(r"(?<=[?&#])([\w.\[\]-]*=(?!=|&|#|$))?[^&#]+")
_CHANGE = re.compile(r"(?=[A-Za-z]\d|\d[A-Za-z])")
_HUMP = re.compile(r"[a-z][A-Z](?![a-z]{2})|[A-Z]{2}[a-z]")
_RUN = re.compile(r"[A-Za-z\d]{8,}")
_TOKEN_RUN = re.compile(r".{28,}|[\da-f]{15,}|(?=.*\d)(?=.*\D)(?:[\da-f]{12,}|[A-Z\d]{12,})")
_UUID_OR_NAMED = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-|(?:token|secret)\D{0,20}\d{3}", re.I)
_LABEL = re.compile(r"(?:access|api|auth)?[-_]?(?:token|key|secret)", re.IGNORECASE)
_EXTENSION = re.compile(r"\.[a-z]{2,4}$")


def absolute(link: str, base: str) -> str:
    """`link` as an http or https address, or "" if it is none."""
    if _PLAIN.fullmatch(link):  # As most are, and `urljoin` is slow.
        return link
    try:
        url = urljoin(base, link.strip())
        parts = urlsplit(url)
    except ValueError:
        return ""
    return url if parts.scheme in ("http", "https") and parts.hostname else ""


def masked(address: str) -> str:
    """`address` without its login, its query's values and the tokens in its path."""
    start, path, rest = _PARTS.findall(_LOGIN.sub(rf"\1{HIDDEN}@", address))[0]
    for token in path_tokens(path):
        path = path.replace(token, HIDDEN)
    return start + path + _VALUE.sub(rf"\1{HIDDEN}", rest)


def path_tokens(path: str) -> list[str]:
    """The segments of `path` that may be what opens a private feed."""
    segments = [_EXTENSION.sub("", segment) for segment in path.split("/")]
    return [
        segment
        for before, segment in zip(["", *segments], segments, strict=False)
        if is_token(unquote(segment)) or (len(segment) >= 6 and _LABEL.fullmatch(before))
    ]


def is_token(text: str) -> bool:
    """Whether `text` looks drawn at random, unlike a word, a slug, a date or a serial number."""
    return (
        _jumble(text) >= 5
        or any(_jumble(run) >= 3 or _TOKEN_RUN.fullmatch(run) for run in _RUN.findall(text))
        or bool(_UUID_OR_NAMED.search(text))
    )


def _jumble(text: str) -> int:
    """How often letters, capitals and digits take turns."""
    return len(_CHANGE.findall(text)) + len(_HUMP.findall(text))
