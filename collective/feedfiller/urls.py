"""Web addresses."""

from urllib.parse import urljoin, urlsplit


def absolute(link: str, base: str) -> str:
    """`link` as an http or https address, or "" if it is none."""
    try:
        url = urljoin(base, link.strip())
        parts = urlsplit(url)
    except ValueError:
        return ""
    return url if parts.scheme in ("http", "https") and parts.hostname else ""
