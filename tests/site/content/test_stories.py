"""Each story is one item: none is lost, overwritten or doubled."""

import pytest
from plone import api
from zope.annotation.interfaces import IAnnotations

from collective.feedfiller import api as filler
from collective.feedfiller.testing import story


def edition(day):
    return {
        "title": "Daily briefing",
        "link": "/briefing",
        "guid": f"urn:briefing:{day}",
        "pubDate": f"2026-03-0{day}T06:00:00Z",
        "description": f"What matters on day {day}.",
    }


@pytest.mark.parametrize("lacks", ["", "description"])
def test_each_edition_is_an_item_with_its_own_text(add_folder, poll, publisher, work, lacks):
    folder = add_folder()
    for day in (1, 2, 2, 3):
        publisher.serve("/briefing", story(f"day{day}"))
        items = poll(folder, {k: v for k, v in edition(day).items() if k != lacks})
        work()
    filler.fill(items[0])
    assert [f"day{day}" in item.text.raw for day, item in enumerate(items, 1)] == [True] * 3
    assert "later edition" in items[0].fill_reason


def test_earlier_editions_in_one_feed_do_not_get_todays_page(add_folder, poll, publisher, work):
    publisher.serve("/briefing", story("day3"))
    items = poll(add_folder(), edition(3), edition(2), edition(1))
    work()
    assert [item.fill_status for item in items] == ["filled", "skipped", "skipped"]


def test_deleting_an_edition_keeps_out_that_one_only(add_folder, poll):
    api.content.delete(poll(folder := add_folder(), edition(1))[0])
    for day in (2, 1, 3):
        items = poll(folder, edition(day))
    assert [item.description[-2] for item in items] == ["2", "3"]


def test_a_story_with_a_new_guid_and_date_but_the_same_text_is_one(add_folder, poll):
    poll(folder := add_folder(), edition(1))
    assert len(poll(folder, edition(2) | {"description": edition(1)["description"]})) == 1


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("guid", ["", "{n}", "urn:notice:{n}"])
def test_new_dates_on_entries_with_no_link_double_nothing(add_folder, poll, guid, count):
    def records():
        origins = (IAnnotations(item)["collective.feedfiller.origin"] for item in items)
        ledger = IAnnotations(folder)["collective.feedfiller.ledger"]
        return len(items), len(ledger), [len(origin["keys"]) for origin in origins]

    folder, sizes = add_folder(), []
    for hour in range(10, 16):
        stamp = {"pubDate": f"2026-03-04T{hour}:00:00Z", "description": "The ferry is late."}
        notices = ({"title": f"No. {n}", "guid": guid.format(n=n)} | stamp for n in range(count))
        items = poll(folder, *notices)
        sizes.append(records())
    assert sizes == [sizes[0]] * 6
    assert len(items) == count


def test_a_new_guid_at_each_poll_does_not_grow_the_ledger_for_ever(add_folder, poll):
    folder, sizes = add_folder(), []
    for number in range(30):
        poll(folder, {"title": "Piers", "link": "/piers", "guid": f"urn:poll:{number}"})
        sizes.append(len(IAnnotations(folder)["collective.feedfiller.ledger"]))
    assert sizes[20] == sizes[29]


@pytest.mark.parametrize(
    ("teaser", "fetches"),
    [
        ("The piers hold. Comments: {}", 1),
        ("<p>The piers hold.</p><p>{} points | {} comments</p>", 1),
        ("Die Molen halten. Kommentare ({})", 1),
        ("The storm has sunk {} boats.", 3),
        ("The plan got {} votes in the council.", 3),
    ],
)
def test_only_news_has_the_page_fetched_again(add_folder, poll, publisher, work, teaser, fetches):
    folder, link = add_folder(), publisher.serve("/piers", story())
    for count in (3, 4, 12):
        [item] = poll(
            folder, {"title": "Piers", "link": link, "description": teaser.format(count, 1)}
        )
        work()
    assert ("12" in item.description, publisher.hits("/piers")) == (True, fetches)


def test_a_parameter_that_may_be_real_is_fetched(add_folder, poll, publisher, work):
    links = [publisher.serve(f"/doc?source=home-office-{n}", story(f"paper{n}")) for n in (1, 2)]
    items = poll(add_folder(), *({"title": "Paper", "link": link} for link in links))
    work()
    assert [item.final_url for item in items] == links


@pytest.fixture
def copies(add_folder, poll, publisher):
    entries = ({"title": name, "link": publisher.serve(f"/{name}", story())} for name in "abc")
    items = poll(add_folder(), *entries)
    for item in items:
        filler.fill(item)
    return items


def firsts(folder):
    """By title, the title of the copy that is shown. It must be in the same folder."""
    titles = {None: None} | {item.UID(): item.title for item in folder.objectValues()}
    for item in folder.objectValues():
        assert not item.duplicate_of or api.content.find(duplicate_of=item.duplicate_of, id=item.id)
    return {item.title: titles[item.duplicate_of] for item in folder.objectValues()}


@pytest.mark.parametrize("change", ["delete", "move", "rewrite"])
def test_the_next_copy_takes_the_place_of_the_first(copies, add_folder, poll, publisher, change):
    folder = copies[0].aq_parent
    if change == "delete":
        api.content.delete(copies[0])
    elif change == "move":
        api.content.move(copies[0], add_folder(id="archive"))
    else:
        publisher.serve("/a", story("seals"))
        filler.fill(copies[0])
    filler.fill(poll(folder, {"title": "d", "link": publisher.serve("/d", story())})[-1])
    assert firsts(folder) | {"a": None} == {"a": None, "b": None, "c": "b", "d": "b"}


def test_copies_name_the_first_in_their_own_folder(portal, copies, add_folder):
    twin = api.content.copy(copies[0].aq_parent, portal)
    assert firsts(twin) == {"a": None, "b": "a", "c": "a"}
    archive = add_folder(id="archive")
    api.content.move(copies[1], archive)
    api.content.copy(copies[2], archive)
    assert firsts(archive) == {"b": None, "c": "b"}


@pytest.mark.parametrize(
    "name", ["index_html", "index.html", "image", "aq_x", "view", "text", "_x", "@@edit", "a__"]
)
def test_an_enclosure_never_takes_over_its_item(add_folder, poll, publisher, work, visit, name):
    file = publisher.serve(f"/{name}", b"toot", content_type="audio/mpeg")
    link = publisher.serve("/piers", story())
    [item] = poll(add_folder(), f'<title>Piers</title><link>{link}</link><enclosure url="{file}"/>')
    work()
    [saved] = item.objectValues()
    assert visit(saved, "@@download").content == b"toot"
    assert all("piers number 6" in visit(item, view).text for view in ("", "view"))
    assert visit(item, rest=True).json()["image"] is None
