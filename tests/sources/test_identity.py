from dataclasses import dataclass, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collective.feedfiller.sources.feeds import read_feed
from collective.feedfiller.sources.identity import link_key
from collective.feedfiller.testing import rss

FEED = "https://post.example/feed"
NOON = "2026-03-04T12:00:00Z"


class Folder:
    """Remembers keys as the site does, and tells which item each entry lands in."""

    def __init__(self):
        self.items = {}
        self.count = 0

    def poll(self, *items, feed=FEED):
        numbers = []
        for entry in read_feed(rss(*items).encode(), feed).entries:
            known = {self.items[key] for key in entry.keys if key in self.items}
            assert len(known) <= 1
            self.count += not known
            numbers.append(known.pop() if known else self.count)
            self.items |= dict.fromkeys(entry.keys, numbers[-1])
        return numbers


def item(guid="", link="", title="", date="", text=""):
    return {"guid": guid, "link": link, "title": title, "pubDate": date, "description": text}


SAME = {
    "changed guid": (item("a", "/1", "A"), item("b", "/1", "A")),
    "changed guid and title": (item("a", "/1", "A"), item("b", "/1", "B")),
    "edited slug": (item("7", "/a", "A"), item("7", "/b", "A")),
    "edited slug and date": (item("urn:x", "/a", "A"), item("urn:x", "/b", "A", NOON)),
    "edited slug and title": (item("4711", "/a", "A", NOON), item("4711", "/b", "B", NOON)),
    "old permalink": (item(f"{FEED}/a", f"{FEED}/a", "A"), item(f"{FEED}/a", "/b", "A")),
    "no link, edited title": (item("urn:x", "", "A"), item("urn:x", "", "B")),
    "no link, changed guid": (item("1", "", "A", text="T"), item("2", "", "A", text="T")),
    "no link, accents written apart": (item("", "", "Café"), item("", "", "Cafe\u0301")),
    "no link, edited text": (item("", "", "A", NOON, "T"), item("", "", "A", NOON, "U")),
}
DIFFERENT = {
    "shared guid": (item("1", "/a", "A", NOON), item("1", "/b", "B", NOON)),
    "shared long guid": (item("urn:x", "/a", "A"), item("urn:x", "/b", "B")),
    "shared guid and day": (
        item("urn:x", "/a", "A", NOON[:10]),
        item("urn:x", "/b", "B", NOON[:10]),
    ),
    "daily bulletin": (item("1", "/a", "A", "2026-03-03"), item("1", "/b", "A", "2026-03-04")),
    "same title": (item("", "/a", "A", NOON), item("", "/b", "A", NOON)),
    "fragments": (item("", "/live#1", "A"), item("", "/live#2", "A")),
    "the home page": (item("", "/", "A"), item("", "/", "B")),
    "letter case of the path": (item("", "/aB"), item("", "/Ab")),
    "escapes of another encoding": (item("", "/%E9"), item("", "/%E8")),
    "no link, shared guid": (item("1", "", "A"), item("1", "", "B")),
}


@pytest.mark.parametrize("name", SAME)
def test_one_story(name):
    folder = Folder()
    assert [folder.poll(version) for version in SAME[name]] == [[1], [1]]


@pytest.mark.parametrize("name", DIFFERENT)
def test_two_stories(name):
    folder = Folder()
    assert [folder.poll(story) for story in DIFFERENT[name]] == [[1], [2]]
    assert Folder().poll(*DIFFERENT[name]) == [1, 2]


def test_a_story_that_is_listed_twice_comes_once():
    assert Folder().poll(item("1", "/a", "A"), item("2", "/a?utm_medium=x", "A")) == [1]


def test_a_story_that_is_listed_twice_with_other_teasers_keeps_its_item():
    folder = Folder()
    assert folder.poll(item("1", "/a", "A", text="T"), item("1", "/a", "A", text="U")) == [1]
    assert folder.poll(item("1", "/a", "B")) == [1]


def test_short_guids_count_only_in_their_feed():
    folder = Folder()
    assert folder.poll(item("1", "", "Update"), item("2", "/a", "News")) == [1, 2]
    other = [item("1", "", "Update"), item("2", "/b", "News")]
    assert folder.poll(*other, feed=f"{FEED}?desk=sport") == [3, 4]


def test_a_link_is_one_story_in_any_feed():
    folder = Folder()
    folder.poll(item("1", "https://post.example/a", "A"))
    other = item("9", "http://www.post.example/a/", "A - Post", NOON)
    assert folder.poll(other, feed="https://wire.example/rss") == [1]


def test_a_new_token_doubles_nothing():
    folder = Folder()
    for token in ("first-secret", "second-secret"):
        stories = [item("1", f"/a?token={token}", "A"), item("2", "", "B")]
        assert folder.poll(*stories, feed=f"{FEED}?token={token}") == [1, 2]


@pytest.mark.parametrize(
    "spelling",
    [
        "HTTP://WWW.Büro.example:80/%E6%B8%AF/?b=2&a=1&utm_source=x#comments",
        " https://xn--bro-hoa.example/港?a=1&b=2&fbclid=7 ",
        "https://www.google.com/url?q=https://büro.example/港%3Fa=1%26b=2",
    ],
)
def test_link_key(spelling):
    [entry] = read_feed(rss({"link": "https://büro.example/港?a=1&b=2"}).encode(), FEED).entries
    assert link_key(spelling) in entry.keys


@dataclass(frozen=True)
class Habits:
    """How one publisher writes its feed."""

    guid: str
    link: str
    dated: bool

    def edits(self):
        """What may change between polls, so that the entries still prove which story is which."""
        if self.link in ("own", "fragment"):
            slug = ["slug"] if self.guid in ("minted", "serial") else []
            return ["title", "text", *slug]
        if self.guid == "minted" or (self.guid == "serial" and self.dated):
            return ["title", "text"]
        return ["text"] if self.dated or self.guid == "serial" else []

    def item(self, story, place, poll, decoration):
        guids = {
            "minted": f"tag:post.example,2026:{story.number}",
            "serial": str(story.number),
            "changing": f"urn:{poll}:{story.number}",
            "constant": "urn:post",
            "place": str(place),
            "none": "",
        }
        start, query = decoration
        links = {
            "own": f"{start}post.example/{story.number}-{story.slug}{query}",
            "fragment": f"{start}post.example/live{query}#{story.number}-{story.slug}",
            "page": f"{start}post.example/status{query}",
            "home": f"{start}post.example/{query}",
            "none": "",
        }
        date = f"2026-03-04T09:{story.number:02}:00Z" if self.dated else ""
        title, text = f"Story {story.number}.{story.title}", f"Text {story.text}"
        return item(guids[self.guid], links[self.link], title, date, text)


@dataclass(frozen=True)
class Story:
    number: int
    title: int = 0
    slug: int = 0
    text: int = 0


HABITS = st.builds(
    Habits,
    st.sampled_from(["minted", "serial", "changing", "constant", "place", "none"]),
    st.sampled_from(["own", "fragment", "page", "home", "none"]),
    st.booleans(),
)
DECORATIONS = st.tuples(
    st.sampled_from(["http://", "https://", "https://www."]),
    st.sampled_from(["", "?utm_source=rss", "?fbclid=1&ref=rss"]),
)


@settings(max_examples=300)
@given(HABITS, st.data())
def test_over_many_polls_each_story_has_one_item_of_its_own(habits, data):
    folder, stories, items = Folder(), [Story(number) for number in range(6)], {}
    for poll in range(data.draw(st.integers(2, 5))):
        # One entry alone cannot show that its page or its GUID is shared.
        fewest = 2 if habits.link == "page" or habits.guid == "constant" else 1
        listed = data.draw(st.lists(st.integers(0, 5), min_size=fewest, unique=True))
        for number in listed:
            if edit := data.draw(st.sampled_from(["", *habits.edits()])):
                stories[number] = replace(stories[number], **{edit: poll + 1})
        entries = [
            habits.item(stories[number], place, poll, data.draw(DECORATIONS))
            for place, number in enumerate(listed)
        ]
        for number, landed in zip(listed, folder.poll(*entries), strict=True):
            assert items.setdefault(number, landed) == landed, "doubled"
        assert len(set(items.values())) == len(items), "dropped"


@given(st.lists(st.tuples(*[st.sampled_from(["", "/1", "urn:2"])] * 3), max_size=8))
def test_no_two_entries_of_a_feed_share_a_key(fields):
    entries = read_feed(rss(*(item(*three) for three in fields)).encode(), FEED).entries
    keys = [key for entry in entries for key in entry.keys]
    assert len(keys) == len(set(keys))
    assert all(entry.id in entry.keys for entry in entries)
