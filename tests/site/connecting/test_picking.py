"""What clicks on listings of several builds make of a description."""

import pytest

from collective.feedfiller.connecting import picking, sampling
from collective.feedfiller.definitionstore import picker
from collective.feedfiller.errors import Refusal
from collective.feedfiller.flaying.page import Page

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
    "bare boxes": ("<div><div>{}</div></div>", f"<div><p>{LINK}</p><p>{DAY}</p></div>"),
}


def page_of(body):
    return Page(f"<body>{MENU}{body}<footer>{MENU}</footer>".encode(), URL)


def click(text, page, tool, words):
    [element] = page.tree.xpath("//*[normalize-space(text()) = $words]", words=words)
    number = picker.elements(page.tree).index(element)
    return picking.pick(text, page, picking.Click(tool, number))["text"]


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


def test_the_next_page_is_not_found_by_its_place():
    page = page_of('<div class="pager"><a href="?p=2">Older</a></div>')
    later = page_of('<div class="pager"><a href="?p=1">Newer</a><a href="?p=3">Older</a></div>')
    spec = sampling.parse_toml(click(START, page, "next", "Older"))["paging"]["next"]
    assert [link.get("href") for link in sampling.matches(spec, later.tree)] == ["?p=3"]


def test_a_click_keeps_comments_and_a_fields_other_keys():
    page = page_of("".join(f"<p><b>{DAY}</b> {LINK}</p>".format(n=n) for n in (1, 2)))
    with pytest.raises(Refusal, match="Click inside one of the entries"):
        click(START, page, "date", "1 March 2026")
    text = START + '[Fields]\n# Mine\nDate = { select = "css:u", zone = "CET" }\n'
    text = click(click(text, page, "title", "Story 1"), page, "date", "1 March 2026")
    assert '# Mine\nDate = { select = "css:b", zone = "CET" }' in text
    assert entries(text, page) == stories([1, 2])


def test_a_fields_name_may_have_several_words():
    page = page_of(f"<ol>{''.join(f'<li>{LINK} <b>M-{n}</b>'.format(n=n) for n in (1, 2))}</ol>")
    text = click(click(START, page, "title", "Story 1"), page, "File no.", "M-2")
    assert 'file_no = "css:b"' in text
