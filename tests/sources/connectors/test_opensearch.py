from html import escape
from urllib.parse import parse_qsl, urlsplit

import pytest

from collective.feedfiller.sources.lines import FeedLine

OS = "http://a9.com/-/spec/opensearch/1.1/"


@pytest.fixture
def engine(publisher):
    """Five results, two to a page. Gives the address of the description document."""

    def start(query, *, atom=False, first=1, total=5, inside="", more=""):
        def results(handler):
            asked = dict(parse_qsl(urlsplit(handler.path).query, encoding="latin-1"))
            at = 2 * (int(asked["p"]) - first) if "p" in asked else int(asked["i"]) - first
            head = f"<os:totalResults>{total}</os:totalResults>" * (total is not None)
            head += (
                f"<os:startIndex>{at + first}</os:startIndex><os:itemsPerPage>2</os:itemsPerPage>"
            )
            numbers = range(total or 5)[at : at + 2] if total != 0 else []
            if atom:
                rows = "".join(
                    f'<entry><title>{n}</title><link href="/{n}"/></entry>' for n in numbers
                )
                root = (
                    f'<feed xmlns="http://www.w3.org/2005/Atom" xmlns:os="{OS}">{head}{rows}</feed>'
                )
            else:
                rows = "".join(f"<item><title>{n}</title><link>/{n}</link></item>" for n in numbers)
                root = f'<rss xmlns:os="{OS}"><channel>{head}{rows}</channel></rss>'
            handler.answer(root, "application/xml")

        publisher.serve("/search", results)
        kind = f"application/{'atom' if atom else 'rss'}+xml"
        return publisher.serve(
            "/engine.xml",
            f'<OpenSearchDescription xmlns="{OS}">{inside}<Url type="text/html" template="/no"/>'
            f'<Url type="{kind}" rel="suggestions" template="/no"/>'
            f'<Url type="{kind}" {more} template="/search?{escape(query)}"/>'
            "</OpenSearchDescription>",
        )

    return start


def titles(result):
    assert not result.refusal
    return "".join(entry.title for entry in result.feed.entries)


def searches(publisher):
    return [path for path, _ in publisher.requests if path.startswith("/search")]


@pytest.mark.parametrize("atom", [False, True], ids=["RSS", "Atom"])
@pytest.mark.parametrize(
    ("query", "how"),
    [
        ("i={startIndex?}", {}),
        ("i={startIndex}", {"first": 0, "more": 'indexOffset="0"'}),
        ("i={startIndex}", {"first": -3, "more": 'indexOffset="-3"'}),
        ("i={a:startIndex}&p={os:startPage?}", {"more": f'xmlns:a="{OS}" xmlns:os="urn:other"'}),
        ("p={startPage?}", {}),
        ("p={startPage}", {"first": 0, "more": 'pageOffset="0" indexOffset="0"'}),
    ],
)
def test_every_page_is_asked_for_once(ask, engine, publisher, atom, query, how):
    address = engine(f"q={{searchTerms}}&{query}", atom=atom, **how)
    assert (titles(ask(f"{address}#search=piers")), len(searches(publisher))) == ("01234", 3)


def test_the_template_is_filled(ask, engine, publisher):
    query = "n={count?}&q={searchTerms}&b={geo:box}&t={time:start?}&l={language}&i={startIndex}"
    address = engine(query, total=1, inside="<InputEncoding>ISO-8859-1</InputEncoding>")
    description = f'url = "{address}"\nsearch = "café & {{x}}"\n'
    assert "geo:box" in str(ask("connector:x", description=description).refusal)
    ask("connector:x", description=description + 'parameters."geo:box" = "1,2"')
    assert searches(publisher) == ["/search?q=caf%E9%20%26%20%7Bx%7D&b=1%2C2&l=*&i=1"]


def test_paging_has_a_bound_and_needs_a_total(ask, engine):
    address = engine("q={searchTerms}&i={startIndex}", total=10**9)
    description = f'url = "{address}"\nsearch = "x"\npaging.max = 2'
    result = ask("connector:x", description=description)
    assert (titles(result), "No page past number 2" in result.report.notes[0]) == ("0123", True)
    assert titles(ask(engine("i={startIndex}", total=None))) == "01"


def test_foreign_markup_is_ignored(ask, engine, publisher):
    foreign = '<x:Url xmlns:x="urn:x" type="application/atom+xml" template="/no?q={searchTerms}"/>'
    address = engine("q={searchTerms}&i={startIndex}", inside=foreign) + "#search=x"
    assert titles(ask(address)) == "01234"
    other = f'<x:totalResults>1</x:totalResults><totalResults xmlns="{OS}">2</totalResults>'
    for n in (1, 2):
        item = f"<item><title>{n}</title><link>/{n}</link></item>"
        page = f'<rss xmlns:x="urn:x"><channel>{other}{item}</channel></rss>'
        publisher.serve(f"/search?q=x&i={n}", page)
    assert titles(ask(address)) == "12"


def test_an_engine_whose_xml_is_not_well_formed(ask, publisher):
    offer = '<Url type="application/rss+xml" template="/{startPage?}?q={searchTerms}&n={count?}"/>'
    address = publisher.serve("/os", f"<OpenSearchDescription>{offer}</OpenSearchDescription>")
    for n in (1, 2):
        item = f"<item><title>{n}</title><link>/a{n}</link></item>"
        total = "<os:totalResults>2</os:totalResults>"
        publisher.serve(f"/{n}?q=x", f"<rss><channel>{total}{item}</channel></rss>")
    assert titles(ask(f"{address}#search=x")) == "12"


def test_only_an_encoding_that_the_engine_offers_is_asked_for(ask, engine, publisher):
    offer = "<OutputEncoding>ISO-8859-1</OutputEncoding>"
    ask(engine("o={outputEncoding}&i={startIndex}", total=1, inside=offer))
    assert searches(publisher) == ["/search?o=ISO-8859-1&i=1"]


@pytest.mark.parametrize(("right", "count"), [("Limited", 3), ("private", 0), ("CLOSED", 0)])
def test_the_syndication_right_is_obeyed(ask, engine, publisher, right, count):
    result = ask(engine("i={startIndex}", inside=f"<SyndicationRight>{right}</SyndicationRight>"))
    assert len(searches(publisher)) == count
    assert ("SyndicationRight" in str(result.refusal)) == (not count)


def test_words_with_no_place_in_the_template_are_refused(ask, engine):
    assert "no {searchTerms}" in str(ask(engine("i={startIndex}") + "#search=x").refusal)


def test_parameters_that_stand_apart_from_the_template(ask, engine, publisher):
    engine("")
    address = publisher.serve(
        "/apart.xml",
        '<OpenSearchDescription xmlns:p="http://a9.com/-/spec/opensearch/extensions/parameters/1.0/">'
        '<Url type="application/atom+xml" template="/no" p:method="POST"/>'
        '<Url type="application/rss+xml" template="/search"><Param name="q" value="{searchTerms}"/>'
        '<p:Parameter name="b" value="{geo:box}" minimum="0"/>'
        '<p:Parameter name="i" value="{startIndex}"/></Url></OpenSearchDescription>',
    )
    assert titles(ask(f"{address}#search=fog")) == "01234"
    assert searches(publisher)[0] == "/search?q=fog&i=1"


def test_no_results_is_an_answer_and_no_words_is_not(ask, engine):
    address = engine("q={searchTerms}&i={startIndex}", total=0)
    assert titles(ask(f"{address}#search=nothing")) == ""
    assert "#search=WORDS" in str(ask(address).refusal)


def test_a_page_that_names_its_engine_and_a_bare_template(ask, engine, publisher):
    engine("q={searchTerms}&i={startIndex}")
    link = '<link rel="search" type="application/opensearchdescription+xml" href="engine.xml">'
    assert titles(ask(publisher.serve("/", link) + "#search=x")) == "01234"
    assert titles(ask(publisher.url("/search?q={searchTerms}&i={startIndex}#search=x"))) == "01234"


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        (
            "post.example/os.xml#search=café  pier",
            "https://post.example/os.xml#search=caf%C3%A9++pier",
        ),
        ("Connector : guide", "connector:guide"),
        ("TV: |connector:guide(one;Kids TV, one,)", "TV: |connector:guide (one, Kids TV)"),
    ],
)
def test_lines_of_a_folder(typed, kept):
    assert str(FeedLine.parse(typed)) == kept == str(FeedLine.parse(kept))
