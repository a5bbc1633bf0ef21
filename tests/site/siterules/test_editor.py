"""The editor and the repair, in Chromium."""

import pytest
import transaction
from axe_playwright_python.sync_playwright import Axe
from layouts import PLEA, RULE, framed, new, old, paragraphs
from playwright.sync_api import expect

from collective.feedfiller.flaying.rules.format import read_rule


@pytest.fixture
def teach(page, log_in):
    """Opens the editor on an item, and gives its frame."""

    def teach(item):
        log_in()
        page.goto(f"{item.absolute_url()}/view")
        page.get_by_role("link", name="Teach this site").click()
        settled(page)
        return page.frame_locator("#frame")

    return teach


def settled(page):
    page.wait_for_selector("#teach[aria-busy=false]")


def rule_in(page):
    settled(page)
    return read_rule(page.locator("#text").input_value())


def serious_findings(page):
    options = {"resultTypes": ["violations"], "iframes": False}
    violations = Axe().run(page, "#content", options).response["violations"]
    serious = (one for one in violations if one["impact"] in ("serious", "critical"))
    return [node["html"] for one in serious for node in one["nodes"]]


def test_a_good_rule_takes_four_clicks(publish, teach, page, store, work, publisher):
    plea = f"<p>{PLEA}</p>"
    items = publish(piers=old("piers", plea), seals=old("seals", plea))
    requests = len(publisher.requests)
    frame = teach(items[0])
    assert rule_in(page).body == ("css:.story-text",)
    page.get_by_label("Author", exact=True).click()
    frame.get_by_text("Ada Quay").hover()
    expect(frame.locator(".hovered")).to_have_text("Ada Quay")
    frame.get_by_text("Ada Quay").click()
    expect(page.locator("[data-value=author]")).to_have_text("Ada Quay")
    page.get_by_role("button", name="Save rule").click()
    page.get_by_role("button", name="Refill this site's items (2)").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    work()
    expect(page.get_by_text("The items have been refilled.")).to_be_visible()
    assert (items[1].text.raw, items[1].author) == (paragraphs("seals"), "Ada Quay")
    assert read_rule(store.local()[0].text).author == ("css:.pen",)
    assert len(publisher.requests) == requests
    page.get_by_role("button", name="All about seals").click()
    expect(page.locator("#body")).to_contain_text("seals week 6")
    assert not serious_findings(page)


def test_widening_narrowing_stripping_and_undoing(publish, teach, page):
    [item] = publish(piers=old("piers", "<p>Tell us what you think.</p>"))
    frame = teach(item)
    frame.get_by_text("piers week 2").click()
    assert rule_in(page).body == ("css:.story-text",)
    page.keyboard.press("ArrowUp")
    assert rule_in(page).body == ("css:main",)
    page.keyboard.press("ArrowDown")
    assert rule_in(page).body == ("css:.story-text",)
    page.locator("#crumbs").get_by_role("button", name="main").click()
    assert rule_in(page).body == ("css:main",)

    page.get_by_label("Strip", exact=True).click()
    frame.get_by_text("piers week 3").click()
    expect(page.locator("#body")).not_to_contain_text("week 3")
    assert "nth" not in rule_in(page).strip[-1]
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#body")).to_contain_text("week 3")


def test_a_click_on_one_of_a_row_of_boxes_takes_them_all(publish, teach, page):
    boxes = (f'<div class="chunk">{paragraphs(part, 2)}</div><div>Buy</div>' for part in "ab")
    [item] = publish(piers=framed("piers", "".join(boxes)))
    teach(item).get_by_text("b week 1").click()
    assert rule_in(page).body == ("css:.chunk",)


def test_a_typed_mistake_is_named_and_not_saved(save, publish, teach, page, store):
    rule = save()
    [item] = publish(piers=old("piers"))
    teach(item)
    page.get_by_text("The rule as text").click()
    expect(page.locator("#text")).to_have_value(RULE)
    page.locator("#text").fill(RULE + 'date = "time"')
    page.get_by_role("button", name="Save rule").click()
    settled(page)
    expect(page.locator("#mistake")).to_contain_text("date: “time” is not a usable selector")
    transaction.begin()
    assert store.local() == [rule]


def test_nothing_of_the_page_runs_or_loads(publish, teach, page, publisher, portal):
    there = publisher.serve("/there")  # The item's own view shows its picture from there.
    head = f"""<script src="{there}"></script><link rel="stylesheet" href="{there}">
        <style>p {{ background: url({there}) }}</style><base href="{there}">"""
    tail = f"""<script>top.ran = true</script><img src="{there}" onerror="top.ran = true">
        <iframe src="{there}"></iframe><svg onload="top.ran = true"><image href="{there}"/></svg>
        <p style="background: url({there})"><a href="{there}">&lt;img src={there}&gt; Go</a></p>"""
    [item] = publish(piers=old("piers", tail, head=head))
    asked = []
    page.on("request", lambda request: "teach" in page.url and asked.append(request.url))
    frame = teach(item)
    frame.get_by_text("> Go").click()
    settled(page)
    expect(page.locator("#frame")).to_have_attribute("sandbox", "allow-same-origin")
    assert page.evaluate("window.ran") is None
    assert asked
    assert not [url for url in asked if publisher.host in url]


def test_one_click_accepts_a_repair(save, publish, page, log_in, portal, work):
    save()
    items = publish(**{subject: new(subject) for subject in ("piers", "seals", "nets")})
    log_in()
    page.goto(f"{portal.absolute_url()}/@@feedfiller-rules")
    assert not serious_findings(page)
    page.get_by_role("link", name="Repair").click()
    expect(page.get_by_text("The rule finds nothing.")).to_have_count(3)
    assert not serious_findings(page)
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    work()
    expect(page.get_by_text("The items have been refilled.")).to_be_visible()
    assert {item.flayer for item in items} == {"rule:post"}
