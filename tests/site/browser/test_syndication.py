import pytest
from lxml import etree
from plone.base.interfaces.syndication import IFeedSettings

from collective.feedfiller.content import edits
from collective.feedfiller.sources.feeds import read_feed

VIEWS = ["atom.xml", "rss.xml", "RSS"]


@pytest.fixture
def entries(visit):
    def get(content, view="atom.xml", role="Anonymous"):
        response = visit(content, view, role=role)
        etree.fromstring(response.content)
        return read_feed(response.content, response.url).entries

    return get


def test_a_folders_feed_has_the_whole_text_that_the_reader_may_see(room, entries):
    for view in VIEWS:
        found = entries(room.folder, view)
        assert [entry.title for entry in found] == ["Piers", "Seals", "Gone"]
        assert "seals number 6" in found[1].body
        assert found[1].published.day == 18
    assert len(entries(room.folder, role="Manager")) == 4


def test_so_has_a_collection_of_articles(room, collect, entries, visit):
    found = entries(collect(("fill_status", "selection.any", ["filled"])))
    assert [entry.title for entry in found] == ["Piers", "Copy", "Seals"]
    assert "piers number 6" in found[0].body
    others = collect(("portal_type", "selection.any", ["Document"]))
    assert visit(others, "atom.xml").status_code == 404


def test_the_feed_obeys_the_folder(room, entries, visit):
    IFeedSettings(room.folder).max_items = 1
    room.folder.redirect = True
    [entry] = entries(room.folder)
    assert "number 6" not in entry.body
    IFeedSettings(room.folder).enabled = False
    assert visit(room.folder, "atom.xml").status_code == 404


def test_no_text_breaks_the_feed(room, entries, visit):
    item = room.piers
    item.title, item.description = "A \x08<b>bold</b> & plain", "Use <img src=x> so"
    item.text = edits.safe_html(
        '<p>One&nbsp;\x0b<br>two, and more than the teaser<img alt="]]><x>" src="https://post.example/a.png"></p><p></p>'
    )
    atom, *rss = (entries(room.folder, view)[0] for view in VIEWS)
    assert ["two" in entry.body for entry in (atom, *rss)] == [True] * 3
    assert [entry.summary for entry in rss] == [item.description] * 2
    tree = etree.fromstring(visit(room.folder, "atom.xml").content)
    assert tree.findtext("{*}entry/{*}title") == "A <b>bold</b> & plain"
