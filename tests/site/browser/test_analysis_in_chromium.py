import re

import pytest
from archives import warc_of
from playwright.sync_api import expect
from subjects import SUBJECTS, page_on, publish
from waiting import wait_until

from collective.feedfiller.testing import story


@pytest.fixture(autouse=True)
def patience():
    expect.set_options(timeout=30_000)


def test_an_editor_makes_a_topic(add_folder, publisher, work, page, log_in, check, request):
    def mark(title, button):
        row = page.locator("#find").get_by_role("group", name=title).first
        row.get_by_role("button", name=button, exact=True).click()

    folder = add_folder(publish(publisher, range(8)))
    work()
    log_in()
    request.getfixturevalue("worker")
    page.goto(folder.absolute_url())
    page.get_by_role("link", name="Actions").click()
    page.get_by_role("link", name="Topics").click()
    check()
    page.get_by_label("Name of a new topic").fill("At sea <b>")
    page.get_by_role("button", name="Add topic").click()
    expect(page.get_by_role("heading", name="At sea <b>")).to_be_visible()
    expect(page.get_by_text("too few examples")).to_be_visible()

    for subject, button, count in [
        ("Ships", "Like this", 3),
        ("Sport", "Not like this", 2),
        ("Money", "Not like this", 1),
    ]:
        page.get_by_label("Words in the articles").fill(subject)
        page.get_by_role("button", name="Find").click()
        page.wait_for_url(f"**q={subject}*")
        for _ in range(count):
            with page.expect_navigation():
                mark(subject, button)
    page.locator("#topic-state:not([data-feed-live])").wait_for()
    page.reload()
    expect(page.locator("#best li").first).to_contain_text("Ships")
    expect(page.locator("#unsure li")).to_have_count(10)
    expect(page.get_by_text("Words that weigh most")).to_be_visible()
    check()

    def is_tagged():
        page.reload()
        return page.locator(".feed-tiles a").inner_text() == "8"

    wait_until(is_tagged)
    page.locator(".feed-tiles a").click()
    expect(page.locator(".feed-entry h2")).to_contain_text(["Ships"] * 8)
    page.locator(".feed-entry h2 a").first.click()
    expect(page.locator(".feed-similar a").first).to_contain_text("Ships")
    check()


def test_an_import_and_its_chart(add_folder, publisher, page, log_in, check, request):
    folder = add_folder(tags=["Ships: ferry, cargo, pier", "Sport: goal, coach, team"])
    pages = {
        f"https://{subject}.example/{number}": page_on(subject, number * number, 1 + number % 3)
        for step, subject in enumerate(SUBJECTS, 1)
        for number in range(0, 15, step)
    }
    warc = warc_of(pages | {"https://ships.example/style.css": (200, "text/css")})
    log_in()
    page.goto(folder.absolute_url())
    page.get_by_role("link", name="Actions").click()
    page.get_by_role("link", name="Import pages").first.click()
    check()
    page.get_by_label("Addresses, one on each line").fill(publisher.serve("/piers", story()))
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("The file is being read.")).to_be_visible()
    check()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("The import was cancelled.")).to_be_visible()

    request.getfixturevalue("worker")
    upload = {"name": "crawl.warc.gz", "mimeType": "application/gzip", "buffer": warc}
    page.get_by_label("Or a file").set_input_files(upload)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("The import has ended.")).to_be_visible()
    expect(page.locator(".feed-tiles dd")).to_have_text([str(len(pages)), "0", "1", "0"])
    expect(page.get_by_text("It is no web page or PDF.")).to_be_visible()
    check()
    assert publisher.requests == []

    page.get_by_role("link", name="Show the items").click()
    page.get_by_role("link", name="Trends").click()
    page.get_by_label("Count by").select_option("week")
    page.get_by_label("Split by").select_option("tag")
    page.get_by_role("button", name="Show", exact=True).click()
    expect(page.locator(".feed-trend h2")).to_contain_text(["All items", "Ships", "Sport"])
    check()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as CSV").click()
    assert '"week","all items","Ships","Sport"' in download.value.path().read_text()
    bar = page.locator(".feed-trend").nth(1).locator("a").first
    count = int(bar.get_attribute("title").rpartition(" ")[2])
    bar.click()
    expect(page.locator(".feed-entry h2")).to_have_text([re.compile("Ships")] * count)
