import pytest
from playwright.sync_api import expect
from subjects import publish
from waiting import wait_until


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
