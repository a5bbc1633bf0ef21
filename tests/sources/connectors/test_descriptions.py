"""Reading one page by a description."""

import json
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from collective.feedfiller.definitions import Mistake
from collective.feedfiller.sources.connectors.datefields import locale_of, read_date_field
from collective.feedfiller.sources.connectors.description import read_connector
from collective.feedfiller.sources.connectors.templates import filled

START = 'name = "post"\nurl = "https://post.example/"\n'
LINKS = 'items = "css:li"\n[fields]\nlink = "css:a"\ntitle = "css:a"\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('name = "post"\n' + LINKS, "url: It is missing"),
        ('name = "post"\nurl = "ftp://post.example/"\n' + LINKS, "url: The address must start"),
        ('name = "post"\nurl = "https://post.example/{day}"\n' + LINKS, "url: There is no {day}"),
        (START, "items: It is missing"),
        (START + 'itmes = "css:li"', "itmes: There is no such key. Did you mean items?"),
        (START + 'items = "li"', "items: “li” is not a usable selector"),
        (START + 'items = "css:li"\nfields = 3', "fields: It must be a table"),
        (START + 'items = "css:li"\n[fields]\ntitle = "css:a"', "fields.link: It is missing"),
        (START + 'items = "css:li"\n[fields]\nlink = "css:a"', "fields.title: It is missing"),
        (START + LINKS.replace('"css:a"', '"xpath://a"', 1), "fields.link: This gives every"),
        (START + LINKS + 'tags = "xpath:a["', "fields.tags: “xpath:a[” is not a usable"),
        (START + LINKS + "x = {trim = '-'}", "fields.x: Give it a selector or a template"),
        (START + LINKS + "x = {template = '{y}'}", "fields.x.template: There is no {y}"),
        (START + LINKS + "x = {select = 'css:b', as = 'day'}", "fields.x.as: It must be one of"),
        (START + LINKS + "x = {select = 'css:b', zone = 'Mars'}", "fields.x.zone: “Mars” is no"),
        (START + LINKS + "x = {select = 'css:b', language = 'qq'}", "fields.x.language: “qq”"),
        (START + LINKS + "x = {select = 'css:b', format = '%Q'}", "fields.x.format: %Q is no"),
        (START + LINKS + "x = {select = 'css:b', format = 'dd.MM'}", "fields.x.format: A format"),
        (START + LINKS + "x.replace = {pattern = '('}", "fields.x.replace 1.pattern: "),
        (START + LINKS + "[paging]\nmax = 3", "paging.next: Give the next page"),
        (START + LINKS + "[paging]\nmax = 0", "paging.max: It must be a whole number from 1"),
        (START + LINKS + "[sections]\nitems = 'css:a'", "sections.fields.title: It is missing"),
        (START + LINKS + "[detail]", "detail.fields: Give the fields"),
        (START + "days = 1000\n" + LINKS, "days: It must be a whole number from 1 to 366"),
        (START + 'search = "x"\nitems = "css:li"', "items: There is no such key"),
        (START + "items = css:li", "This is not valid TOML"),
    ],
)
def test_a_wrong_description_names_its_key_and_cause(text, cause):
    with pytest.raises(Mistake) as refusal:
        read_connector(text)
    assert str(refusal.value).startswith(cause)


KEYS = "url items zone days fields fields.link fields.x.as fields.x.replace paging paging.next"
MORE_KEYS = "sections sections.items sections.fields detail detail.url namespaces search name"
VALUES = ["1", "true", "''", "'css:a'", "[]", "[1]", "{}", "{a = {}}", "2026-03-04", "'{'"]


@given(
    st.dictionaries(st.sampled_from(f"{KEYS} {MORE_KEYS}".split()), st.sampled_from(VALUES)),
    st.booleans(),
)
def test_any_description_is_read_or_refused_in_words(odd, mostly_right):
    right = {"url": "'post.example'", "items": "'css:li'"}
    right |= {"fields.link": "'css:a'", "fields.title": "'css:a'"}
    values = right | dict(list(odd.items())[:1]) if mostly_right else odd
    try:
        connector = read_connector("\n".join(f"{k} = {v}" for k, v in values.items()), "post")
    except Mistake as mistake:
        assert ":" in str(mistake)
    else:
        assert connector.url.startswith("https://")


def test_broken_html_with_a_base_and_entries_that_lack_a_field(crawl, publisher):
    page = (
        '<base href="/news/"><ul><li><a href="a">Tom &amp; &lt;b&gt;Jerry</a>'
        '<time datetime="2026-03-04T09:30+01:00">today</time><b>Ann</b><b>Bo</b>'
        '<li>No link<li><a href="#">Nowhere</a><li><a href="c"></a><li><a href=d>Café</ul>'
    )
    publisher.serve("/list", page.encode("cp1252"), content_type="text/html; charset=cp1252")
    result = crawl(LINKS + 'date = "css:time"\nauthor = "css:b"')
    first, last = result.feed.entries
    assert (first.link, first.title) == (publisher.url("/news/a"), "Tom & <b>Jerry")
    assert (first.published.isoformat(), first.author) == ("2026-03-04T09:30:00+01:00", "Ann, Bo")
    assert (last.title, result.report.lacking) == ("Café", {"link": 2, "title": 1})


def test_fields_are_post_processed(crawl, publisher):
    publisher.serve("/list", '<li><a href="/a">- A -</a><i>x</i><i>y</i><u>No. 12/3</u><s>f g</s>')
    result = crawl(
        r"""items = "css:li"
        [fields]
        label = { template = "{title}: {joined}" }
        link = "css:a"
        title = { select = ["css:h1", "css:a"], trim = "-" }
        joined = { select = "css:i", join = "+" }
        all = { select = "css:i", list = true }
        number = { select = "css:u", replace = { pattern = '.*?(\d+)/(\d+)', with = '\2-\1' } }
        file = { select = "css:s", as = "url", template = "/files?name={value}" }
        absent = "css:em"
        """
    )
    assert result.feed.entries[0].fields == {
        "joined": "x+y",
        "all": ["x", "y"],
        "number": "3-12",
        "file": publisher.url("/files?name=f%20g"),
        "label": "A: x+y",
    }


def test_json_with_markup_and_records(crawl, publisher):
    post = {"url": "/a", "title": "It&#8217;s <i>so</i>", "by": [{"name": "Ann"}], "at": 1772616600}
    post |= {"lead": "<p>Hi</p><script>x()</script>", "lots": [{"n": 1}], "rank": 0}
    publisher.serve("/list", json.dumps({"posts": [post]}), content_type="application/json")
    [entry] = crawl(
        """items = "json:$.posts[*]"
        [fields]
        link = "json:$.url"
        title = { select = "json:$.title", as = "html" }
        summary = "json:$.lead"
        author = "json:$.by"
        date = { select = "json:$.at", zone = "Asia/Tokyo" }
        lots = "json:$.lots"
        rank = "json:$.rank"
        """
    ).feed.entries
    assert (entry.title, entry.body, entry.author) == ("It’s so", "<p>Hi</p>", "Ann")
    assert entry.published == datetime(2026, 3, 4, 9, 30, tzinfo=UTC)
    assert entry.fields == {"lots": [{"n": 1}], "rank": "0"}
    assert publisher.requests[-1][1]["Accept"].startswith("application/json")


@pytest.mark.parametrize("count", [3, 2000], ids=["as a tree", "by events"])
@pytest.mark.parametrize("items", ["xpath://c:case", "css:c|case"])
def test_xml_with_namespaces(crawl, publisher, count, items):
    cases = "".join(
        f'<case m:href="/{n}"><name>Case {n}</name></case>'
        '<m:case m:href="/x"><name>X</name></m:case>'
        for n in range(count)
    )
    document = f'<cases xmlns="urn:court" xmlns:m="urn:more">{cases}</cases>'
    publisher.serve("/list", document, content_type="application/xml")
    # As a tree, the larger one would be refused.
    result = crawl(
        f"""items = "{items}"
        namespaces = {{ c = "urn:court" }}
        fields = {{ link = "xpath:@m:href", title = "xpath:c:name" }}""",
        limits={"feed_bytes": 50_000},
    )
    assert [entry.title for entry in result.feed.entries] == [f"Case {n}" for n in range(count)]


def test_named_groups_are_fields_and_repeated_ones_are_lists(crawl, publisher):
    text = "/a Piers 4.3.2026 [north=1][south=2]\n/b Seals 5.3.2026 [east=3]\n"
    publisher.serve("/list", text, content_type="text/plain")
    pattern = r"^(?P<link>\S+) (?P<title>\w+) (?P<date>\S+) (?P<lots>\[(?P<at>\w+)=(?P<n>\d)\])+"
    first, second = crawl(f"items = 'regex:{pattern}'\nfields.date.zone = 'CET'").feed.entries
    assert (first.title, first.published.isoformat()) == ("Piers", "2026-03-04T00:00:00+01:00")
    assert first.fields["lots"] == [{"at": "north", "n": "1"}, {"at": "south", "n": "2"}]
    assert second.fields["lots"] == [{"at": "east", "n": "3"}]


def test_a_date_that_reads_two_ways_is_reported_and_not_guessed(crawl, publisher):
    row = '<li><a href="/a">A</a><b>04/03/2026</b>'
    publisher.serve("/list", row)
    result = crawl(LINKS + 'date = "css:b"')
    assert result.feed.entries[0].published is None
    assert "date: “04/03/2026” can be read in two ways" in result.report.notes[0]
    publisher.serve("/list", f'<html lang="fr">{row}')
    assert crawl(LINKS + 'date = "css:b"').feed.entries[0].published.month == 3


def test_a_runaway_pattern_meets_the_time_limit(crawl, publisher):
    publisher.serve("/list", "a" * 60 + "!")
    result = crawl("items = 'regex:^(?P<link>(?P<title>a|aa)+)+$'", limits={"flay_seconds": 0.5})
    assert "longer than the limit of 0.5 seconds" in str(result.refusal)


@pytest.mark.parametrize(
    ("text", "form", "language", "expected"),
    [
        ("4 March 2026 09:30", "", "", "2026-03-04T09:30+01:00"),
        ("4 July 2026 09:30", "", "", "2026-07-04T09:30+02:00"),
        ("2026-03-04T09:30:00Z", "", "", "2026-03-04T09:30+00:00"),
        ("2026-03-04T09:30:00+00:00", "", "", "2026-03-04T09:30+00:00"),
        ("2026-03-04T09:30:00", "", "", "2026-03-04T09:30+01:00"),
        ("Wed, 4 Mar 2026 09:30 EST", "", "", "2026-03-04T09:30-05:00"),
        ("04/03/2026", "", "en-GB", "2026-03-04T00:00+01:00"),
        ("04/03/2026", "", "en-US", "2026-04-03T00:00+02:00"),
        ("25/03/2026", "", "", "2026-03-25T00:00+01:00"),
        ("4 Μαρτίου 2026", "", "el", "2026-03-04T00:00+01:00"),
        ("2026. március 4.", "%Y. %B %d.", "hu", "2026-03-04T00:00+01:00"),
        ("Mittwoch, 4. Mär 2026", "%A, %d. %b %Y", "de", "2026-03-04T00:00+01:00"),
        ("mar 3 mar 2026", "%a %d %b %Y", "es", "2026-03-03T00:00+01:00"),
        ("4 de marzo de 2026", "%d de %B de %Y", "es", "2026-03-04T00:00+01:00"),
        ("2026年3月4日", "%Y年%m月%d日", "ja", "2026-03-04T00:00+01:00"),
        ("30 Dec", "%-d %b", "", "2025-12-30T00:00+01:00"),
        ("4 Mar 2026 +0530", "%d %b %Y %z", "", "2026-03-04T00:00+05:30"),
        ("20:15", "", "", "2026-01-02T20:15+01:00"),
        ("20.15 Uhr", "", "", "2026-01-02T20:15+01:00"),
        ("8:15 pm", "", "", "2026-01-02T20:15+01:00"),
        ("8pm", "", "", "2026-01-02T20:00+01:00"),
        ("2015", "%H%M", "", "2026-01-02T20:15+01:00"),
    ],
)
def test_dates_and_times(text, form, language, expected):
    moment = read_date_field(text, form, language, ZoneInfo("Europe/Berlin"), date(2026, 1, 2))
    assert moment.isoformat(timespec="minutes") == expected


@given(
    st.dates(date(1990, 1, 1), date(2090, 1, 1)),
    st.sampled_from(["de", "fr", "pl", "ru", "fi", "tr", "hr"]),
)
def test_a_date_is_read_back_in_its_language(day, language):
    locale = locale_of(language)
    month, weekday = locale.months["format"]["wide"], locale.days["format"]["wide"]
    text = f"{weekday[day.weekday()]}, {day.day} {month[day.month]} {day.year}"
    assert read_date_field(text, "%A, %d %B %Y", language, UTC, day).date() == day


def test_a_value_stays_in_its_place_in_an_address():
    values = {"link": "https://post.example/c?id=1", "x": "@a/b?c&d#"}
    assert filled("{link}?q={x}", values, address=True) == (
        "https://post.example/c?id=1&q=%40a%2Fb%3Fc%26d%23"
    )
    assert filled("/{x}", values, address=True) == "/%40a/b%3Fc%26d%23"
    assert filled("/{y}", values, address=True) == ""


def test_a_month_in_turkish_capitals():
    assert read_date_field("3 KASIM 2026", "", "tr", UTC, date.min).date() == date(2026, 11, 3)
