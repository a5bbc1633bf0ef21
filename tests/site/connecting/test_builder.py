"""The builder, in Chromium."""

import transaction
from playwright.sync_api import expect
from waiting import wait_until

from collective.feedfiller.connecting.connectors import definition_of
from collective.feedfiller.testing import story

SLOW = {"timeout": 60_000}


def news(names, more=""):
    rows = "".join(
        f'<li class="story"><h2><a href="/{name}">On {name}</a></h2><time>{day} March 2026</time>'
        f'<p class="teaser">&lt;b&gt;{name} in brief</p><span class="file">M-{day}</span>'
        for day, name in enumerate(names, 1)
    )
    script = '<script src="/script.js"></script><img src="/image.png">'
    return f'{script}<ul><li><a href="/">Home</a></ul><ul class="news">{rows}</ul>{more}'


def test_build_by_clicking_and_follow(portal, publisher, page, log_in, worker, add_folder):
    address = publisher.serve("/list", news(["piers", "seals"], '<a href="/older">Older</a>'))
    publisher.serve("/older", news(["ropes"]))
    publisher.serve("/ropes", story("ropes"))
    log_in()
    page.goto(f"{portal.absolute_url()}/@@feedfiller-connectors")
    page.get_by_role("link", name="Build one by clicking").click()
    page.get_by_label("Address of the listing").fill(address)
    page.get_by_role("button", name="Load").click()

    frame, entries = page.frame_locator("#frame"), page.locator("#entries li")
    frame.get_by_text("On seals").click(**SLOW)
    expect(entries).to_have_count(2, **SLOW)
    page.get_by_role("radio", name="Own field").check()
    page.get_by_label("The field's name").fill("file")
    frame.get_by_text("M-1").click()
    for tool, words in [("Summary", "seals in brief"), ("Date", "2 March"), ("Next page", "Older")]:
        page.get_by_role("radio", name=tool).check()
        frame.get_by_text(words).click()
    for words in ("2026-03-01", "<b>piers in brief", "File: M-1"):
        expect(entries.first).to_contain_text(words, **SLOW)
    assert {path for path, _ in publisher.requests} == {"/robots.txt", "/list"}
    assert publisher.hits("/list") == 1

    page.get_by_role("button", name="Try it with further pages").click()
    expect(entries).to_have_count(3, **SLOW)
    page.get_by_role("button", name="Save connector").click()
    expect(page.locator("#line")).to_have_text("connector:127.0.0.1", **SLOW)

    transaction.begin()
    folder = add_folder("connector:127.0.0.1")
    transaction.commit()
    wait_until(lambda: transaction.begin() and len(folder.objectIds()) == 3)


def test_the_preview_follows_the_text_of_a_connector_with_sections(
    portal, save, listing, page, log_in, worker
):
    listing("law", "arts")
    listing("piers", path="/law")
    listing("seals", path="/arts")
    save('[sections]\nitems = "css:li"\nfields = { link = "css:a", title = "css:a" }')
    log_in()
    page.goto(f"{portal.absolute_url()}/@@feedfiller-connectors?name=post")
    page.get_by_role("link", name="Preview and edit").click()
    expect(page.locator("#entries strong")).to_have_text(["piers", "seals"], **SLOW)
    expect(page.locator("#sections")).to_contain_text("law, arts")

    editor = page.get_by_label("The connector as text")
    text = editor.input_value()
    editor.fill(text.replace('title = "css:a"\n', 'title = "b"\n'))
    expect(page.locator("#mistake")).to_contain_text("fields.title: “b” is not a usable", **SLOW)
    expect(page.get_by_role("button", name="Save connector")).to_be_disabled()
    editor.fill(text.replace('title = "css:a"\n', 'title = "css:b"\n'))
    expect(page.locator("#entries strong")).to_have_text(["No. 5", "No. 5"], **SLOW)
    page.get_by_role("button", name="Save connector").click()
    expect(page.locator("#saved")).to_be_visible(**SLOW)
    transaction.begin()
    assert 'title = "css:b"' in definition_of("post").text


def test_a_page_that_cannot_be_had_says_why(portal, publisher, page, log_in, worker):
    publisher.serve("/robots.txt", "User-agent: *\nDisallow: /", content_type="text/plain")
    log_in()
    page.goto(f"{portal.absolute_url()}/@@feedfiller-connector-builder")
    page.get_by_label("Address of the listing").fill(publisher.url("/list"))
    page.get_by_role("button", name="Load").click()
    expect(page.locator("#unloaded")).to_contain_text("robots.txt", **SLOW)
