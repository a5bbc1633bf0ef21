"""What a manager does on the first day, in a real browser."""

import transaction
from playwright.sync_api import expect
from plone.base.utils import get_installer
from waiting import wait_until

from collective.feedfiller import api as filler
from collective.feedfiller.content import edits
from collective.feedfiller.content.edits import safe_html


def reload_until(page, text):
    wait_until(lambda: page.reload() and page.get_by_text(text).count())


def test_install_add_a_folder_and_read_a_filled_item(portal, post, page, log_in, worker):
    get_installer(portal, portal.REQUEST).uninstall_product("collective.feedfiller")
    log_in()

    page.goto(f"{portal.absolute_url()}/prefs_install_products_form")
    page.locator("li", has_text="Feed filler").get_by_role("button", name="Install").click()
    expect(page.get_by_text("Installed collective.feedfiller")).to_be_visible()

    page.goto(portal.absolute_url())
    page.get_by_role("link", name="Add new").click()
    page.get_by_role("link", name="Feed folder").click()
    expect(page.get_by_text("other people's writing")).to_be_visible()
    page.locator("#form-widgets-IDublinCore-title").fill("Harbour news")
    page.locator("#form-widgets-feeds").fill(post("piers"))
    page.get_by_role("button", name="Save").click()
    page.wait_for_url("**/harbour-news/view")

    reload_until(page, "All about piers")
    page.get_by_role("link", name="All about piers").click()
    reload_until(page, "piers number 6")
    expect(page.get_by_text("Harbour Desk")).to_be_visible()
    expect(page.get_by_text("© 2026 Harbour Post Ltd")).to_be_visible()

    post("piers", "seals")
    page.goto(f"{portal.absolute_url()}/harbour-news")
    page.get_by_role("link", name="Actions").click()
    page.get_by_role("link", name="Update feed items").click()
    reload_until(page, "All about seals")


def test_saving_the_edit_form_does_not_make_an_untouched_text_the_editors(item, page, log_in):
    teaser = (
        'A <b>teaser</b> &amp; a <a href="https://post.example/?a=1&amp;b=2">link</a>.<br>More.'
    )
    edits.write(item, text=safe_html(teaser))
    log_in()
    page.goto(f"{item.absolute_url()}/edit")
    page.wait_for_selector(".tox-edit-area iframe")
    page.locator("#form-widgets-IDublinCore-title").fill("My title")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Changes saved")).to_be_visible()

    transaction.begin()
    filler.refill(item)
    assert item.title == "My title"
    assert "piers number 6" in item.text.raw
