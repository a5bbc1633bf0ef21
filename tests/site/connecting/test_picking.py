"""What clicks on listings of several builds make of a description."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from collective.feedfiller.connecting import picking, sampling
from collective.feedfiller.definitionstore import picker
from collective.feedfiller.errors import Refusal
from collective.feedfiller.flaying.page import Page
from collective.feedfiller.sources.connectors.proposing.proposal import proposed

URL = "https://post.example/news"
START = f'name = "post"\nurl = "{URL}"\n'
MENU = '<ul><li><a href="/">Home</a></li><li><a href="/about">About</a></li></ul>'
LINK = '<a href="/{n}">Story {n}</a>'
DAY = "{n} March 2026"
# Each is what stands around the entries, and one entry.
LISTINGS = {
    "a list": ("<main><ul>{}</ul></main>", f"<li>{LINK} <span>{DAY}</span></li>"),
    "a list like the menu": ("<ul class=news>{}</ul>", f"<li>{LINK} <i>{DAY}</i></li>"),
    "a table": (
        "<table><tr><th>Day<th>Case<th>File</tr>{}</table>",
        f'<tr><td>{DAY}<td>{LINK}<td><a href="/{{n}}.pdf">PDF</a></tr>',
    ),
    "cards": (
        '<div class="grid">{}</div>',
        '<div class="col css-1x9f{n}a"><div class="card"><a href="/t">Topic</a>'
        f"<div class=card-body><h3>{LINK}</h3><p>{DAY}</p><p>More.</p></div></div></div>",
    ),
    "cards that are links": (
        "<section>{}</section>",
        f'<a href="/{{n}}"><h2>Story {{n}}</h2><time>{DAY}</time></a>',
    ),
    "articles with a separate link": (
        "<div>{}</div>",
        f'<article id="p{{n}}"><h2>Story {{n}}</h2><b>{DAY}</b><a href="/{{n}}">On</a></article>',
    ),
    "paragraphs": ("<div id=content><h1>News</h1>{}</div>", f"<p><b>{DAY}</b> {LINK}</p>"),
    "cards that are bare links": (
        '<div class="cards">{}</div>',
        f'<a class="card" href="/{{n}}"><span class="title">Story {{n}}</span><i>{DAY}</i></a>',
    ),
    "terms and descriptions": ("<dl>{}</dl>", f"<dt>{LINK}</dt><dd><b>{DAY}</b> In brief.</dd>"),
    "dates as terms": ("<dl>{}</dl>", f"<dt>{DAY}</dt><dd>{LINK}</dd>"),
    "flat siblings": ("<div id=content>{}</div>", f"<h3>{DAY}</h3>{LINK}<br>"),
    "dates above lists": ("<main>{}</main>", f"<h3>{DAY}</h3><ul class=day><li>{LINK}</li></ul>"),
    "bare boxes": ("<div><div>{}</div></div>", f"<div><p>{LINK}</p><p>{DAY}</p></div>"),
}


def page_of(body):
    return Page(f"<body>{MENU}{body}<footer>{MENU}</footer>".encode(), URL)


def click(text, page, tool, words, second=None):
    [element] = page.tree.xpath("//*[normalize-space(text()) = $words]", words=words)
    number = picker.elements(page.tree).index(element)
    return picking.pick(text, page, picking.Click(tool, number), second)["text"]


def entries(text, page):
    found = sampling.state(text, page, URL, "")["result"]["entries"]
    return [(one["title"], one["link"], (one["published"] or "")[:10]) for one in found]


def stories(numbers):
    return [(f"Story {n}", f"https://post.example/{n}", f"2026-03-{n:02}") for n in numbers]


@pytest.mark.parametrize(("around", "entry"), LISTINGS.values(), ids=LISTINGS)
def test_two_clicks_describe_a_listing_and_its_next_edition(around, entry):
    def edition(numbers):
        return page_of(around.format("".join(entry.format(n=n) for n in numbers)))

    page = edition(range(1, 6))
    text = click(click(START, page, "title", "Story 2"), page, "date", "4 March 2026")
    assert entries(text, page) == stories(range(1, 6))
    assert entries(text, edition(range(7, 10))) == stories(range(7, 10))


def test_a_listing_in_groups_is_found_whole():
    def group(first):
        rows = "".join(f"<li>{LINK}</li>".format(n=n) for n in range(first, first + 3))
        return f"<section><h2>Month</h2><ul>{rows}</ul></section>"

    page = page_of("".join(map(group, (1, 4, 7, 10))))
    assert len(entries(click(START, page, "title", "Story 5"), page)) == 12


@pytest.mark.parametrize(("around", "entry"), LISTINGS.values(), ids=LISTINGS)
@pytest.mark.parametrize("count", [4, 9])
def test_a_listing_needs_no_click(around, entry, count):
    page = page_of(around.format("".join(entry.format(n=n) for n in range(1, count + 1))))
    assert entries(proposed(START, page), page) == stories(range(1, count + 1))


def test_links_share_the_date_that_stands_above_them():
    days = {1: (1, 2), 3: (3,), 4: (4, 5, 6)}
    rows = (
        f"<h3>{DAY.format(n=d)}</h3>" + "<br>".join(LINK.format(n=n) for n in days[d]) for d in days
    )
    page = page_of(f"<main>{''.join(rows)}</main>")
    clicked = click(click(START, page, "title", "Story 2"), page, "date", "3 March 2026")
    for text in (clicked, proposed(START, page)):
        assert [int(day[-2:]) for *_, day in entries(text, page)] == [1, 1, 3, 4, 4, 4]


def test_a_page_that_lists_nothing_gets_no_proposal():
    with pytest.raises(Refusal, match="No list of entries"):
        proposed(START, page_of("<p>We are closed.</p>"))


PAGERS = {
    "words": (
        "Older",
        '<a class=s href="?p={0}">Newer</a>',
        "",
        '<a class=s href="?p={0}">Older</a>',
    ),
    "bare number": ("2", '<a href="?p={0}">{0}</a> ', "{0} ", '<a href="?p={0}">{0}</a> '),
    "marked number": (
        "2",
        '<li><a href="?p={0}">{0}</a></li>',
        '<li class="active"><a href="?p={0}">{0}</a></li>',
        '<li><a href="?p={0}">{0}</a></li>',
    ),
}


@pytest.mark.parametrize(("words", "before", "current", "after"), PAGERS.values(), ids=PAGERS)
def test_a_next_link_leads_on_from_each_page(words, before, current, after):
    def listing(here):
        numbers = range(1, 5) if words == "2" else {here - 1, here + 1} - {0, 5}
        forms = (
            (before if n < here else after if n > here else current, n) for n in sorted(numbers)
        )
        pager = "".join(form.format(n) for form, n in forms)
        return Page(f"<body><div class=pager>{pager}</div>{MENU}".encode(), f"{URL}?p={here}")

    text = click(START, listing(1), "next", words, listing(2))
    spec = sampling.parse_toml(text)["paging"]["next"]
    found = ([a.get("href") for a in sampling.matches(spec, listing(n).tree)] for n in range(1, 5))
    assert list(found) == [["?p=2"], ["?p=3"], ["?p=4"], []]


def dated(*texts, lang="en"):
    rows = (f"<li>{LINK.format(n=n)} <time>{text}</time></li>" for n, text in enumerate(texts))
    page = Page(f"<html lang={lang}><body><ul>{''.join(rows)}</ul>".encode(), URL)
    text = START + 'items = "css:li"\nfields = {link="css:a", title="css:a", date="css:time"}'
    return [day for *_, day in entries(text, page)]


def test_the_whole_column_decides_the_order_of_day_and_month():
    assert dated("03/04/2026", "28/03/2026", lang="en-US") == ["2026-04-03", "2026-03-28"]
    assert dated("03/04/2026", "02/27/2026") == ["2026-03-04", "2026-02-27"]
    assert dated("03/04/2026", "01/04/2026", "11/03/2026")[0] == "2026-04-03"
    assert dated("03/04/2026") == [""]


@pytest.mark.parametrize(
    ("text", "lang", "days"),
    [
        ("2 days ago", "en", 2),
        ("Posted yesterday by Ada Quay", "en", 1),
        ("gestern", "de", 1),
        ("gestern, 10:30", "de", 1),
        ("il y a 3 jours", "fr", 3),
        ("{day:%b} {day.day}", "en", 19),
        ("{day.day} {day:%B}", "en-GB", 200),
    ],
)
def test_dates_in_words_and_without_a_year(text, lang, days):
    day = datetime.now(UTC).date() - timedelta(days)
    assert dated(text.format(day=day), lang=lang) == [day.isoformat()]


def test_a_click_keeps_comments_and_a_fields_other_keys():
    page = page_of("".join(f"<p><b>{DAY}</b> {LINK}</p>".format(n=n) for n in (1, 2)))
    with pytest.raises(Refusal, match="Click in or beside one of the entries"):
        click(START, page, "date", "1 March 2026")
    text = START + '[Fields]\n# Mine\nDate = { select = "css:u", zone = "CET" }\n'
    text = click(click(text, page, "title", "Story 1"), page, "date", "1 March 2026")
    assert '# Mine\nDate = { select = "css:b", zone = "CET" }' in text
    assert entries(text, page) == stories([1, 2])


def test_a_fields_name_may_have_several_words():
    page = page_of(f"<ol>{''.join(f'<li>{LINK} <b>M-{n}</b>'.format(n=n) for n in (1, 2))}</ol>")
    text = click(click(START, page, "title", "Story 1"), page, "File no.", "M-2")
    assert 'file_no = "css:b"' in text


PIECES = [LINK, LINK, DAY, '<a href="?page={n}">2</a>', "<o:p>", '<div class="a:b card">', "</div>"]
PIECES += [
    "<li>",
    "<dt>",
    "<dd>",
    "<h3>",
    "</h3>",
    "<table><tr><td>",
    "<tr><td>",
    "</table>",
    "<p>",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25), st.integers(0, 40))
def test_any_page_gets_a_proposal_and_any_click_an_answer_or_a_refusal(parts, number):
    page = Page("".join(part.format(n=n) for n, part in enumerate(parts, 1)).encode(), URL)
    text = START
    with suppress(Refusal):
        text = proposed(START, page, page)
        assert entries(text, page)
    for tool in ("title", "date", "entry", "next"):
        with suppress(Refusal):
            text = picking.pick(text, page, picking.Click(tool, number), page)["text"]
            assert sampling.state(text, page, URL, "")["text"] == text
