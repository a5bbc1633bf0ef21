"""Folders and items take part in ordinary Plone life."""

import pytest
import transaction
from plone import api
from plone.app.multilingual.browser.setup import SetupMultilingualSite
from plone.base.utils import get_installer
from waiting import wait_until

from collective.feedfiller import api as filler
from collective.feedfiller.testing import rss, story


@pytest.mark.parametrize("when", ["during a backlog", "after an uninstall"])
def test_a_folder_is_renamed_moved_copied_and_deleted(
    portal, add_folder, publisher, worker, visit, when
):
    def ask(content, view, method, **data):
        return visit(content, view, method=method, rest=True, json=data).status_code

    page = publisher.serve("/page", lambda handler: handler.answer(story(f"w{handler.path[6:]}")))
    count = 120 if when == "during a backlog" else 2
    entries = ({"title": f"Word{n}", "link": f"{page}?{n}"} for n in range(count))
    archive = api.content.create(portal, "Folder", "archive")
    add_folder(publisher.serve("/feed", rss(*entries)))
    transaction.commit()
    wait_until(lambda: transaction.begin() and api.content.find(fill_status="filled"))
    if when == "after an uninstall":
        assert ask(portal, "@addons/collective.feedfiller/uninstall", "POST") == 204

    assert ask(portal["news"], "", "PATCH", id="press") == 204
    assert ask(archive, "@move", "POST", source=portal["press"].UID()) == 200
    assert ask(portal, "@copy", "POST", source=archive["press"].UID()) == 200
    assert ask(archive["press"], "", "DELETE") == 204
    if when == "during a backlog":
        wait_until(lambda: transaction.begin() and not api.content.find(fill_status="pending"), 180)
    assert len(api.content.find(portal_type="FeedFeederItem")) == len(portal["press"]) > 0


def test_an_item_keeps_all_it_has_in_a_plain_folder(portal, room, work, visit):
    work()
    archive = api.content.create(portal, "Folder", "archive")
    before = visit(room.piers, rest=True).json()
    moved = visit(archive, "@move", method="POST", rest=True, json={"source": room.piers.UID()})
    assert moved.status_code == 200
    [item] = archive.objectValues()
    after = visit(item, rest=True).json()
    assert after["text"] == before["text"]
    assert (
        visit(item, after["image"]["download"].partition(item.id)[2][1:]).content[:4] == b"\x89PNG"
    )
    assert "piers number 6" in visit(item).text
    assert b"piers number 6" in visit(item, "@@raw-page").content
    filler.refill(item)
    assert item.fill_status == "filled"


@pytest.mark.parametrize("is_translatable", [True, False])
def test_items_have_the_language_of_their_part_of_the_site(
    portal, add_folder, post, work, visit, is_translatable
):
    api.portal.set_registry_record("plone.available_languages", ["en", "de"])
    get_installer(portal, portal.REQUEST).install_product("plone.app.multilingual")
    SetupMultilingualSite().setupSite(portal)
    for fti in (portal.portal_types.FeedfeederFolder, portal.portal_types.FeedFeederItem):
        others = tuple(name for name in fti.behaviors if name != "plone.translatable")
        fti.manage_changeProperties(behaviors=others + ("plone.translatable",) * is_translatable)
    folder = add_folder(post("piers"), container=portal["de"])
    work()
    assert "All about piers" in visit(folder).text
    for words, count in [('"harbour board" listened', 1), ("harbour -listened", 0)]:
        assert visit(folder, params={"q": words}, rest=True).json()["items_total"] == count
    assert len(api.content.find(SearchableText="ferry", Language="de")) == 1
    api.content.move(folder, portal["en"])
    assert len(api.content.find(SearchableText="ferry", Language="en")) == 1


@pytest.mark.parametrize("where", ["on the Sharing tab", "in the whole site"])
def test_a_feed_editor_manages_feeds_and_nothing_else(portal, add_folder, post, work, visit, where):
    def ask(content, view="", method="GET", **data):
        return visit(content, view, method=method, rest=True, json=data or None, role="Member")

    desk = api.content.create(portal, "Folder", "desk")
    api.content.transition(desk, "publish")
    folder = add_folder(post("piers"), container=desk)
    work()
    assert ask(folder).status_code == 401
    if where == "on the Sharing tab":
        assert "Can manage feeds" in visit(desk, "@@sharing").text
        entry = {"id": "Member", "type": "user", "roles": {"Feed editor": True}}
        visit(desk, "@sharing", method="POST", rest=True, json={"entries": [entry]})
    else:
        portal.acl_users.portal_role_manager.assignRoleToPrincipal("Feed editor", "Member")

    [item] = folder.objectValues()
    assert ask(folder).json()["items_total"] == 1
    assert ask(folder, "", "PATCH", feeds=[post("seals", path="/other")]).status_code == 204
    assert ask(item, "@feedfiller-refill", "POST", source="stored").status_code == 202
    assert visit(item, "@@feedfiller-teach", role="Member").status_code == 200
    assert (
        ask(desk, "", "POST", **{"@type": "FeedfeederFolder", "title": "Mine"}).status_code == 201
    )
    assert ask(desk, "", "POST", **{"@type": "Document", "title": "Mine"}).status_code in (401, 403)
    assert ask(desk, "", "PATCH", title="Mine").status_code == 401
    assert ask(portal, "@feedfiller-status").status_code == 401
