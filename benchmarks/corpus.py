"""The page corpus, and the marks that an extractor gets on it."""

import json
import re
import tarfile
import zlib
from collections import Counter
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

# How many words in a row each set compares. The snippets are judged by passages instead.
SHINGLE = {"news": 4, "articles": 4, "web": 1, "snippets": 0}
FOLDS = 5
_CJK = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(f"[{_CJK}]|[^\\W{_CJK}]+")
_INLINE = """a abbr b bdi bdo cite code del dfn em font i ins kbd mark q s samp small span strong
sub sup time u var"""
_JOINING = set(_INLINE.split())
_TAG = re.compile(r"""</?([a-zA-Z][\w:-]*)(?:"[^"]*"|[^">])*>""")
_LICENSE_TERMS = {"by", "nc", "nd", "sa"}


class Case(NamedTuple):
    set_name: str
    truth: dict[str, Any]
    content: bytes

    @property
    def host_hash(self) -> int:
        host = urlsplit(self.truth["url"]).hostname or ""
        return zlib.crc32(host.removeprefix("www.").encode())

    @property
    def fold(self) -> int:
        return self.host_hash % FOLDS


def load(folder: Path) -> Iterator[Case]:
    for name in SHINGLE:
        with tarfile.open(folder / f"{name}.tar.xz", "r|xz") as tar:
            files = {entry.name: file.read() for entry in tar if (file := tar.extractfile(entry))}
        for truth in json.loads(files["truth.json"]):
            yield Case(name, truth, files[truth["file"]])


def words(text: object) -> list[str]:
    return _TOKEN.findall(str(text or "").casefold())


def text_of(html: str) -> str:
    """The words a reader sees. Captions are not scored, so keeping them costs nothing."""
    html = re.sub(r"<figcaption\b.*?</figcaption>", " ", html, flags=re.DOTALL)
    return unescape(_TAG.sub(lambda tag: "" if tag[1].lower() in _JOINING else " ", html))


def judge(case: Case, found: dict[str, Any]) -> dict[str, float]:
    """A mark from 0 to 1 for each field whose right value is known."""
    truth = case.truth
    text = text_of(found["html"]) if found.get("html") else found.get("text") or ""
    marks = {"body": _body_mark(case, text, found.get("title") or "")}
    for field in ("title", "author"):
        if truth.get(field):
            marks[field] = _overlap(str(found.get(field) or ""), truth[field], 1) >= 0.8
    if truth.get("date"):
        marks["date"] = str(found.get("date") or "")[:10] == truth["date"][:10]
    if truth.get("license"):
        given, right = (_LICENSE_TERMS & set(words(one.get("license"))) for one in (found, truth))
        marks["license"] = bool(found.get("license")) and given == right
    return marks


def _body_mark(case: Case, text: str, title: str) -> float:
    if size := SHINGLE[case.set_name]:
        return _overlap(text, case.truth["text"], size)
    body, headed = "".join(text.split()), "".join(f"{title} {text}".split())
    kept = sum("".join(passage.split()) in headed for passage in case.truth["with"])
    leaked = sum("".join(passage.split()) in body for passage in case.truth["without"])
    return 2 * kept / (kept + leaked + len(case.truth["with"]))


def _overlap(found: str, wanted: str, size: int) -> float:
    ours, theirs = _shingles(found, size), _shingles(wanted, size)
    return 2 * (ours & theirs).total() / max(ours.total() + theirs.total(), 1)


def _shingles(text: str, size: int) -> Counter:
    tokens = words(text)
    return Counter(zip(*(tokens[start:] for start in range(size)), strict=False))
