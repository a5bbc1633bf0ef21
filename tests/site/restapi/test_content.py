import logging

from plone import api

from collective.feedfiller.testing import rss, story

SECRETS = ("s3cr3tword", "Zk39dKq81xPw")


def test_an_item_made_over_rest_is_filled_and_shows_its_fields(add_folder, publisher, visit, work):
    folder, link = add_folder(), publisher.serve("/piers", story())
    made = {"@type": "FeedFeederItem", "title": "Piers", "link": link}
    assert visit(folder, method="POST", rest=True, json=made).json()["fill_status"] == "pending"
    work()
    shown = visit(folder["piers"], rest=True).json()
    assert "piers number 6" in shown["text"]["data"]
    expected = {
        "link": link,
        "final_url": link,
        "author": "Harbour Desk",
        "copyright": "© 2026 Harbour Post Ltd",
        "license": None,
        "flayer": "automatic",
        "fill_status": "filled",
        "fill_reason": None,
    }
    assert {name: shown[name] for name in expected} == expected
    assert visit(folder, rest=True).json()["items_total"] == 1


def test_a_link_must_be_a_web_address_with_no_password(add_folder, visit):
    folder = add_folder()
    for link in (
        "javascript:go()",
        "file:///etc/passwd",
        "https://me:word@post.example/",
        "http://[",
    ):
        made = {"@type": "FeedFeederItem", "title": "Piers", "link": link}
        assert visit(folder, method="POST", rest=True, json=made).status_code == 400
    assert len(folder) == 0


def test_only_someone_who_may_publish_can_have_items_published(add_folder, visit):
    folder, change = add_folder(), {"default_transition": "publish"}
    visit(folder, method="PATCH", rest=True, json=change, role="Editor")
    assert folder.default_transition is None
    visit(folder, method="PATCH", rest=True, json=change, role="Site Administrator")
    assert folder.default_transition == "publish"


def test_a_feeds_secrets_reach_nobody(portal, add_folder, publisher, visit, work, caplog):
    caplog.set_level(logging.DEBUG)
    publisher.serve("/piers", story())
    publisher.serve(
        "/feed", rss({"title": "Piers", "link": "piers", "description": "<a href=#a>a</a>"})
    )
    feeds = [
        f"http://me:{SECRETS[0]}@{publisher.host}/{path}?token={SECRETS[1]}"
        for path in ("feed", "missing")
    ]
    folder = add_folder(*feeds, default_transition="publish")
    api.content.transition(folder, "publish")
    work()
    [item] = folder.objectValues()
    assert item.fill_status == "filled"

    seen = [caplog.text, repr(vars(item.aq_base)), repr(dict(item.__annotations__))]
    for role in ("Anonymous", "Manager"):
        for content in (folder, item):
            seen += [visit(content, role=role, rest=rest).text for rest in (False, True)]
        seen.append(visit(portal, "@search?fullobjects=1", role=role, rest=True).text)
    seen.append(visit(folder, "@@feed-status").text)
    for view in ("manage_DAVget", "manage_FTPget", "_data/manage_DAVget", "@@content-core"):
        seen.append(visit(folder, view, role="Anonymous").text)
    assert not [secret for secret in SECRETS for text in seen if secret in text]
    assert "feeds" not in visit(folder, role="Anonymous", rest=True).json()


def test_masked_feeds_can_be_sent_back(add_folder, visit):
    feeds = [f"https://post.example/feed?token={secret}" for secret in SECRETS]
    folder = add_folder(*feeds)
    shown = visit(folder, rest=True).json()["feeds"]
    visit(folder, method="PATCH", rest=True, json={"feeds": [*shown, "https://b.example/"]})
    assert folder.feeds == [*feeds, "https://b.example/"]

    changed = {"feeds": ["https://other.example/feed?token=***"]}
    assert "whole address" in visit(folder, method="PATCH", rest=True, json=changed).text
    assert len(folder.feeds) == 3

    visit(folder, method="PATCH", rest=True, json={"feeds": shown[1:]})
    assert folder.feeds == feeds[1:]
