"""Finding the link to an article's next page, as opposed to the next article."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urldefrag, urlsplit

from lxml.html import HtmlElement

from collective.feedfiller.flaying.page import Page
from collective.feedfiller.urls import absolute

_PAGE = "page|seite|p[aá]gina|strona|strana|sida|side|sivu|sayfa|oldal|halaman|страница|стр"
PAGE_OF_PAGES = re.compile(
    rf"\b(?:{_PAGE})\.? ?(\d+) ?(?:of|von|sur|de|di|van|z|av|af|из|/) ?(\d+)\b", re.I
)
_NEXT_PAGE = re.compile(
    r"next page|nächste seite|nächsten seite|page suivante|p[aá]gina (siguiente|seguinte|successiva)"
    r"|(siguiente|próxima) página|volgende pagina|następna strona|další strana|nästa sida"
    r"|n[eæ]ste side|seuraava sivu|sonraki sayfa|следующая страница|下一[页頁]|次の?ページ|다음 ?페이지"
    r"|الصفحة التالية",
    re.I,
)
_NEXT = re.compile(
    r"\W*(next|continued?|weiter(lesen)?|vor|nächste|suivante?|suite|siguiente|seguinte|próxim[ao]"
    r"|avanti|successiv[ao]|volgende|dalej|następna|další|nästa|n[eæ]ste|seuraava|sonraki|далее"
    r"|次へ|다음|التالي|[›»>→])\W*",
    re.I,
)
_NEXT_ARTICLE = re.compile(
    r"(next|older|newer)[\W_]*(post|article|story|entry|entries|episode|chapter|lesson|topic)"
    r"|nächste[rs]? (beitrag|artikel|meldung)|(article|billet) suivant|(artículo|entrada) siguiente"
    r"|siguiente (artículo|entrada)|articolo successivo|volgende? (bericht|artikel)|下一篇|次の記事",
    re.I,
)
_PAGER = re.compile(r"pagina|pager|paging|page[-_]?(link|nav|num)|seiten", re.I)
_NOT_THE_ARTICLE = re.compile(r"comment|kommentar|review|related|sidebar|gallery|carousel", re.I)
_PAGE_KEY = re.compile(rf"(\w*[-_]|cur(rent)?)?({_PAGE}|pg|pag|pn)[-_]?(d|no|nr|num|number)?", re.I)
_PATH_NUMBER = re.compile(
    rf"(?P<stem>.*?)(?P<mark>[-_/,.~]+)(?:(?P<key>{_PAGE}|p)[-_/]?)?(?P<number>\d{{1,2}})", re.I
)
_EXTENSION = re.compile(r"(/index)?\.(s?html?|php|aspx?|jsp)$|/$")
_SLUG = re.compile(r"[^\W\d]+[-_]\w+[-_]\w+[^/]*$")
_TRACKING = re.compile(r"utm_.*|fbclid|gclid|ref|rss|source|wt_.*|at_.*", re.I)
_LABEL_CHARACTERS = 120


class _Place(NamedTuple):
    """An address, split into a page's number and all the rest."""

    rest: tuple
    # None if the address has no number.
    number: int | None = None
    # The address itself calls the number a page's.
    named: bool = False


def next_page(page: Page) -> str | None:
    """A link that both its address and its wording or place show to be the next page."""
    for link in page.tree.iter("a", "link"):
        if not (href := link.get("href")) or href.startswith("#"):
            continue
        if link.tag == "link" and "next" not in link.get("rel", "").lower():
            continue
        label = link.text_content().strip() if len(link) else (link.text or "").strip()
        if _may_lead_on(link, label):
            url = urldefrag(absolute(href, page.base_url)).url
            if url and url != page.url and _leads_on(link, " ".join(label.split()), page.url, url):
                return url
    return None


def _may_lead_on(link: HtmlElement, label: str) -> bool:
    """A quick look, which rules out nearly all of a page's links."""
    if "next" in f"{link.get('rel')} {link.get('class')}".lower():
        return True
    if not label:
        label = link.get("aria-label") or link.get("title") or ""
    if len(label) > _LABEL_CHARACTERS:
        return False
    return bool(label[-1:].isdigit() or _NEXT.fullmatch(label) or _NEXT_PAGE.search(label))


def _leads_on(link: HtmlElement, label: str, here: str, there: str) -> bool:
    if urlsplit(here).hostname != urlsplit(there).hostname:
        return False
    around = [
        link,
        *(parent for parent in link.iterancestors() if parent.tag not in ("body", "html")),
    ]
    names = [f"{element.get('class', '')} {element.get('id', '')}" for element in around]
    wording = f"{label} {link.get('title', '')} {link.get('aria-label', '')}"
    if _NEXT_ARTICLE.search(wording) or _NOT_THE_ARTICLE.search(" ".join(names[:3])):
        return False
    if re.search(r"comment|cpage", there.removeprefix(here.rstrip("/")).rpartition(here)[2], re.I):
        if there.lower().count("comment") > here.lower().count("comment") or "cpage" in there:
            return False
    says_next_page = bool(_NEXT_PAGE.search(wording))
    says_next = says_next_page or bool(
        _NEXT.fullmatch(label) or "next" in f"{link.get('rel', '')} {names[0]}".lower()
    )
    counted = _counts_pages(around[1:3])
    if not (step := _step(here, there)):
        return says_next_page and counted
    before, after = step
    says_number = bool(re.fullmatch(rf"\W*(\w+\W+){{0,3}}{after.number}\W*", label))
    if not (says_next or says_number):
        return False
    if after.named or says_next_page or counted:
        return True
    # A bare number may as well be another article's: /story/7 and /story/8, or ?p=7 and ?p=8.
    in_pager = bool(_PAGER.search(" ".join(names[:4])))
    if before.number is None:
        return in_pager or label == str(after.number)
    return in_pager and says_number


def _counts_pages(parents: list[HtmlElement]) -> bool:
    """Whether the link stands beside a count such as "Page 1 of 3", with pages to come."""
    for parent in parents:
        text = " ".join(" ".join(parent.itertext()).split())
        if len(text) <= 2 * _LABEL_CHARACTERS and (count := PAGE_OF_PAGES.search(text)):
            return int(count[1]) < int(count[2])
    return False


def _step(here: str, there: str) -> tuple[_Place, _Place] | None:
    """The two addresses, if they differ by one page and nothing else."""
    for after in _places(there)[1:]:
        for before in _places(here):
            # Some sites count from 0, so the second page may be number 1.
            due = (2, 1 if after.named else 2) if before.number is None else (before.number + 1,)
            if before.rest == after.rest and after.number in due:
                return before, after
    return None


def _places(url: str) -> list[_Place]:
    """Each way to read `url`: first as having no page number, then by each that it may have."""
    parts = urlsplit(url)
    path = _EXTENSION.sub("", unquote(parts.path))
    query = sorted(pair for pair in parse_qsl(parts.query) if not _TRACKING.fullmatch(pair[0]))
    places = [_Place((path, query))]
    for key, value in query:
        if value.isdecimal() and len(value) <= 2:
            others = [pair for pair in query if pair[0] != key]
            places.append(_Place((path, others), int(value), bool(_PAGE_KEY.fullmatch(key))))
    if found := _PATH_NUMBER.fullmatch(path):
        under_slug = found["mark"] == "/" and _SLUG.search(found["stem"])
        named = bool(found["key"] or under_slug)
        places.append(_Place((found["stem"], query), int(found["number"]), named))
    return places
