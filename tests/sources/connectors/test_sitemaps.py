import gzip
import random
import tracemalloc
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from collective.feedfiller.sources.connectors.known import Known
from collective.feedfiller.sources.connectors.sitemaps import read_sitemap
from collective.feedfiller.sources.files import SourceFile
from collective.feedfiller.sources.identity import key_of

LIMITS = {"sitemap_first_entries": 2, "sitemap_new_entries": 3}
XMLNS = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'


def sitemap(numbers, dated=True):
    def changed(number):
        return f"<lastmod>{date(2020, 1, 1) + timedelta(number)}</lastmod>" * dated

    urls = "".join(f"<url><loc>/{n}</loc>{changed(n)}</url>" for n in numbers)
    return f'<?xml version="1.0"?><urlset {XMLNS}>{urls}</urlset>'


def index(**parts):
    rows = "".join(
        f"<sitemap><loc>/{name}.xml</loc><lastmod>{day}</lastmod></sitemap>"
        for name, day in parts.items()
    )
    return f"<sitemapindex {XMLNS}>{rows}</sitemapindex>"


@pytest.fixture
def news(ask, publisher):
    """Polls /sitemap.xml as a folder does, and gives the numbers of the addresses taken."""
    known, validators = "", None

    def poll(**limits):
        nonlocal known, validators
        result = ask(publisher.url("/sitemap.xml"), validators, LIMITS | limits, known=known)
        assert not result.refusal
        known, validators = known + result.learned, result.validators
        return [
            int(e.link.rpartition("/")[2]) for e in (result.feed.entries if result.feed else [])
        ]

    return poll


def test_the_newest_at_first_and_then_every_new_one_in_portions(news, publisher):
    publisher.serve("/sitemap.xml", sitemap(range(50)))
    assert [news(), news()] == [[49, 48], []]
    publisher.serve("/sitemap.xml", sitemap(range(55)))
    assert [news(), news(), news()] == [[54, 53, 52], [51, 50], []]


def test_without_dates_or_with_new_dates_the_archive_stays_out(news, publisher):
    publisher.serve("/sitemap.xml", sitemap(range(50), dated=False))
    assert news() == [0, 1]
    publisher.serve("/sitemap.xml", sitemap([*range(50), 77]))
    assert news() == [77]


def test_an_index_is_read_only_where_it_has_changed(news, publisher):
    publisher.serve("/sitemap.xml", index(old="2020-01-01", new="2020-06-01"))
    publisher.serve("/old.xml", sitemap(range(10)))
    publisher.serve("/new.xml", gzip.compress(sitemap(range(10, 20)).encode()))
    assert news() == [19, 18]
    publisher.serve("/sitemap.xml", index(old="2020-01-01", new="2020-07-01", added="2020-08-01"))
    publisher.serve("/new.xml", sitemap(range(10, 21)))
    publisher.serve("/added.xml", sitemap([21, 22]))
    assert (news(), publisher.hits("/old.xml")) == ([22, 21, 20], 1)


def test_a_part_of_the_archive_that_is_read_late_brings_no_flood(news, publisher):
    publisher.serve("/sitemap.xml", index(far="2019-01-01", down="2020-01-01", new="2020-06-01"))
    publisher.serve("/new.xml", sitemap([90]))
    assert news(sitemap_parts=2) == [90]
    publisher.serve("/down.xml", sitemap(range(40, 80)))
    assert (news(), news(), publisher.hits("/far.xml")) == ([79, 78], [], 0)


def test_an_unchanged_index_without_dates_may_have_changed_parts(news, publisher):
    publisher.serve("/sitemap.xml", index(posts="", sitemap=""))
    publisher.serve("/posts.xml", sitemap([1]))
    assert news() == [1]
    publisher.serve("/posts.xml", sitemap([1, 2]))
    assert news() == [2]


def test_the_middle_of_a_long_index_without_dates_is_read_in_time(news, publisher):
    random.seed(1)
    publisher.serve("/sitemap.xml", index(**{f"part{n}": "" for n in range(7)}))
    for n in range(7):
        publisher.serve(f"/part{n}.xml", sitemap([n]))
    first, *later = (news(sitemap_parts=4) for _ in range(12))
    assert first and not any(later)
    publisher.serve("/part3.xml", sitemap([3, 77]))
    assert [number for _ in range(12) for number in news(sitemap_parts=4)] == [77]


def test_fifty_thousand_addresses_neither_flood_nor_are_refused(ask, publisher):
    zipped = gzip.compress(sitemap(range(50_000)).encode())
    address = publisher.serve("/sitemap.xml", zipped, headers={"Content-Encoding": "gzip"})
    entries = ask(address, limits={"feed_bytes": 1_000_000}).feed.entries
    assert (len(entries), entries[0].link) == (100, publisher.url("/49999"))


@pytest.mark.parametrize(
    "spoil",
    [
        str.encode,
        lambda text: f"\n\n{text}".encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
        lambda text: text.replace("&amp;", "&").encode(),
        lambda text: text.removesuffix("</urlset>").encode(),
    ],
)
def test_a_news_sitemap_as_servers_send_it(ask, publisher, spoil):
    document = f"""<?xml version="1.0" encoding="UTF-8"?>
    <urlset {XMLNS} xmlns:news="urn:news" xmlns:image="urn:image">
    <url><loc>/first</loc></url>
    <url><image:image><image:loc>/x.jpg</image:loc><image:title>X</image:title></image:image>
      <loc> /a?x=1&amp;y=2 </loc><lastmod>2026-03-05</lastmod>
      <news:news><news:publication><news:name>Post</news:name></news:publication>
        <news:publication_date>2026-03-04T09:30:00+01:00</news:publication_date>
        <news:title>Café &lt;b&gt;</news:title><news:keywords>piers, seals</news:keywords>
      </news:news></url></urlset>"""
    address = publisher.serve("/sitemap.xml", spoil(document), content_type="application/xml")
    entry, _ = ask(address).feed.entries
    assert (entry.link, entry.title) == (publisher.url("/a?x=1&y=2"), "Café <b>")
    assert (entry.published.hour, entry.updated.day, entry.tags) == (9, 5, ("piers", "seals"))


def test_what_unzips_past_the_limit_or_breaks_off_is_refused(ask, publisher):
    zipped = gzip.compress(sitemap(range(5000)).encode())
    large = ask(publisher.serve("/large", zipped), limits={"stream_bytes": 100_000})
    assert "size limit of 100,000 bytes" in str(large.refusal)
    assert "damaged or incomplete" in str(ask(publisher.serve("/cut", zipped[:-500])).refusal)


def test_reading_holds_no_more_of_a_large_file_than_of_a_small_one(tmp_path):
    def peak(count):
        (path := tmp_path / "sitemap.xml").write_text(sitemap(range(count)))
        file = SourceFile(str(path), "https://post.example/")
        # libxml2's memory is not traced, so its tree is counted.
        nodes = max(len(url.getparent()) for url in file.elements("url"))
        tracemalloc.start()
        assert sum(1 for _ in read_sitemap(file)) == count
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return nodes, size

    (few_nodes, small), (nodes, large) = peak(2000), peak(20_000)
    assert nodes <= 1.2 * few_nodes and large <= 2 * small


@given(st.lists(st.text(max_size=2)), st.lists(st.text(max_size=2)))
def test_known_is_a_set(earlier, later):
    known, seen = Known("".join(map(key_of, earlier))), set(earlier)
    for text in later:
        assert known.add(key_of(text)) == (text not in seen)
        seen.add(text)
