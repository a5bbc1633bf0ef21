"""Web addresses."""

import re
from urllib.parse import unquote, urljoin, urlsplit

HIDDEN = "***"

# The second form is a password with a raw "/", "?" or "#", which makes the address unreadable.
_LOGIN = re.compile(r"^((?:[^/]*//)?)(?:[^/?#]*|[^/?#:@\[]*:(?!//|\d*(?:[/?#]|$)).*)@")
_PARTS = re.compile(r"((?:[^/?#]*//)?[^/?#]*)([^?#]*)(.*)", re.DOTALL)
_VALUE = re.compile(r"(?<=[?&#])([\w.\[\]-]*=(?!=|&|#|$))?[^&#]+")
_CHANGE = re.compile(r"(?=[A-Za-z]\d|\d[A-Za-z])")
_HUMP = re.compile(r"[a-z][A-Z](?![a-z]{2})|[A-Z]{2}[a-z]")
_LONG_RUN = re.compile(r"[A-Za-z\d]{28}|\d{15}|(?<![A-Za-z\d])(?=[A-Z]*\d)[A-Z\d]{12}")
_LABEL = re.compile(r"(?:access|api|auth)?[-_]?(?:token|key|secret)", re.IGNORECASE)
_EXTENSION = re.compile(r"\.[a-z]{2,4}$")


def absolute(link: str, base: str) -> str:
    """`link` as an http or https address, or "" if it is none."""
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
    jumbled = len(_CHANGE.findall(text)) + len(_HUMP.findall(text))
    return (len(text) >= 8 and jumbled >= 3) or bool(_LONG_RUN.search(text))
