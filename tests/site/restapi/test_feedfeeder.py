"""Moving in from Products.feedfeeder, by the steps that collective.exportimport takes."""

from hashlib import md5

import pytest
from plone import api
from plone.base.utils import unrestricted_construct_instance
from plone.restapi.interfaces import IDeserializeFromJson
from plone.uuid.interfaces import ATTRIBUTE_NAME
from zope.component import getMultiAdapter

from collective.feedfiller import api as filler
from collective.feedfiller.testing import rss, story


def old_id(guid):
    return md5(guid.encode("ascii", "ignore")).hexdigest()


def move_in(container, data):
    content = unrestricted_construct_instance(data["@type"], container, data["id"])
    getMultiAdapter((content, container.REQUEST), IDeserializeFromJson)(
        validate_all=False, data=data
    )
    setattr(content, ATTRIBUTE_NAME, old_id(data["id"]))
    content.reindexObject(idxs=["UID"])
    return content


def old_item(guid, title, link):
    return {
        "@type": "FeedFeederItem",
        "id": old_id(guid),
        "layout": "feed-item.html",
        "title": f"Post: {title}",
        "description": "<p>An old\n<b>teaser</b>.</p>",
        "link": link,
        "text": {"content-type": "text/html", "data": "<p onclick='go()'>Old text.</p>"},
        "feedTitle": "Harbour Post",
        "feedItemAuthor": "Old Desk",
        "feedItemUpdated": "2016-03-04T09:30:00+01:00",
        "effective": None,
    }


@pytest.fixture
def folder(portal, publisher):
    feeds = [f"Post: |feed://{publisher.host}/feed", "", "file:///tmp/feed.xml"]
    old = {"@type": "FeedfeederFolder", "id": "news", "title": "News", "layout": "feed-folder.html"}
    return move_in(
        portal, {**old, "feeds": feeds, "redirect": True, "defaultTransition": "publish"}
    )


def test_fields_and_addresses_carry_over(folder, publisher, visit, work):
    link = publisher.serve("/piers", story())
    item = move_in(folder, old_item("urn:1", "Piers", link))
    assert folder.feeds == [f"Post: |{publisher.url('/feed')}"]
    assert (folder.redirect, folder.default_transition) == (True, "publish")
    assert (item.title, item.description, item.link) == ("Post: Piers", "An old teaser.", link)
    assert (item.feed_title, item.author) == ("Harbour Post", "Old Desk")
    assert "<p>Old text.</p>" in visit(folder, old_id("urn:1")).text
    assert api.content.find(article_date={"query": "2016/03/05", "range": "max"})

    work()
    assert "piers number 6" in item.text.raw
    assert item.feed_text.raw == "<p>Old text.</p>"
    assert publisher.hits("/feed") == 0


def test_the_next_poll_makes_no_duplicate_and_drops_nothing(folder, publisher):
    harbour, bridge = publisher.url("/港"), publisher.url("/橋")
    assert old_id(harbour) == old_id(bridge)
    move_in(folder, old_item(bridge, "Bridge", bridge))
    move_in(folder, old_item("urn:moved", "Moved", publisher.url("/before")))
    move_in(folder, old_item("No link", "No link", ""))
    entries = [
        {"title": "Harbour", "link": harbour},
        {"title": "Bridge", "link": bridge},
        {"title": "Moved", "link": publisher.url("/after"), "guid": "urn:moved"},
        {"title": "No link"},
    ]
    publisher.serve("/feed", rss(*entries))
    filler.update(folder)
    titles = sorted(item.title for item in folder.objectValues())
    assert titles == ["Post: Bridge", "Post: Harbour", "Post: Moved", "Post: No link"]
