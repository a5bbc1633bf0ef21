"""Web addresses."""

import re
from urllib.parse import unquote, urljoin, urlsplit

HIDDEN = "***"

_PLAIN = re.compile(r"https?://[A-Za-z0-9.-]+(?::[0-9]+)?/\S*(?<![?#])")
# The second form is a password with a raw "/", "?" or "#", which makes the address unreadable.
_LOGIN = re.compile(r"^((?:[^/]*//)?)(?:[^/?#]*|[^/?#:@\[]*:(?!//|\d*(?:[/?#]|$)).*)@")
_PARTS = re.compile(r"((?:[^/?#]*//)?[^/?#]*)([^?#]*)(.*)", re.DOTALL)
_PARAMETER = re.compile(r"(?<=[?&#])([\w.\[\]-]*=(?!=|&|#|$))?([^&#]+)")
# Words, as in rss2 or world-news, or a small number.
_PLAIN_VALUE = re.compile(
    r"(?:[A-Z]?[a-z]{1,14}(?:[-_+,.]|%20|\d?$))+|[a-z]{2}[-_][A-Z]{2}|[A-Z]{1,4}|\d{1,5}"
)
_SECRET_NAME = re.compile(
    r"token|secret|pass(?:w|code|phrase)|pwd|auth(?!or(?!i[sz]))|key(?!word)|signature|credential"
    r"|(?<![a-z])(?:pass|pw|pin|sig|jwt)(?![a-z])",
    re.IGNORECASE,
)
# These may also say what the feed is about, as in session=2026 or key=sport.
_VAGUE_NAME = re.compile(r"^key$|session|hash|code|access|sid$", re.IGNORECASE)
_SUBJECT = re.compile(r"[a-z]{1,6}|[A-Z]{1,3}|[a-z]{2}[-_][A-Za-z]{2}|\d{1,5}|\d{4}[-/]?\d{2,4}")
# A value under these names is no secret, however odd it looks.
_PUBLIC_NAME = re.compile(
    r"q|query|search|keywords?|(?:hash)?tags?|category|(?:channel|playlist)_id"
)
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
    """`address` without its login, and without what may be secret in its path and query."""
    start, path, rest = _PARTS.findall(_LOGIN.sub(rf"\1{HIDDEN}@", address))[0]
    for token in path_tokens(path):
        path = path.replace(token, HIDDEN)
    return start + path + _PARAMETER.sub(_masked_parameter, rest)


def secret_in(pair: str) -> str:
    """Return the secret that a query's `name=value` holds, or ""."""
    name, _, value = pair.partition("=")
    if not value.strip("="):
        return name if is_token(unquote(name)) else ""
    if _PUBLIC_NAME.fullmatch(name):
        return ""
    if _VAGUE_NAME.search(name) and not _SECRET_NAME.search(name.removeprefix("key")):
        return "" if _SUBJECT.fullmatch(value) else value
    if _SECRET_NAME.search(name):
        return value
    return value if is_token(unquote(value)) and "://" not in unquote(value) else ""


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


def _masked_parameter(parameter: re.Match[str]) -> str:
    """Stricter than `secret_in`, since a mask that was not needed breaks nothing."""
    name, value = parameter[1] or "", parameter[2]
    is_plain = _PUBLIC_NAME.fullmatch(name.removesuffix("=")) or _PLAIN_VALUE.fullmatch(value)
    is_secret = secret_in(parameter[0]) or name.lower() == "key="
    return parameter[0] if is_plain and not is_secret else name + HIDDEN


def _jumble(text: str) -> int:
    """How often letters, capitals and digits take turns."""
    return len(_CHANGE.findall(text)) + len(_HUMP.findall(text))
