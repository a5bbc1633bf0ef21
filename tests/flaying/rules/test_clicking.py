"""What clicks make of a rule, without a browser."""

from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st
from layouts import framed, paragraphs

from collective.feedfiller.definitionstore import picker
from collective.feedfiller.errors import Refusal
from collective.feedfiller.flaying.page import Page
from collective.feedfiller.flaying.rules.format import read_rule
from collective.feedfiller.siterules.picking import Click, pick, take_back

START = 'url = "post.example"\n'
PIECES = [paragraphs("piers", 2), paragraphs("seals", 1), "<h2>The cost</h2>", "<li>One", "<o:p>"]
PIECES += ['<div class="box">', "<div>", "</div>", '<figure><img src="/quay.jpg">', "<td>", "Text"]
CLICKS = st.builds(
    Click,
    st.sampled_from(["body", "strip", "author"]),
    st.integers(0, 25),
    st.just(""),
    st.booleans(),
    st.booleans(),
)


def page_of(html):
    return Page(html.encode(), "https://post.example/piers")


def test_a_click_outside_the_automatic_article_takes_its_row_of_boxes(flay):
    boxes = [f'<div class="say"><p>Yes, {n}.</p><p>No, {n}.</p></div>' for n in "ab"]
    thread = f'<aside id="comments">{"<h3>Later</h3>".join(boxes)}</aside>'
    html = framed("piers", paragraphs("piers") + thread)
    [clicked] = (page := page_of(html)).tree.xpath("//p[. = 'No, b.']")
    text = pick(START, page, Click("body", picker.elements(page.tree).index(clicked)))["text"]
    assert flay(text, html).text.splitlines() == ["Yes, a.", "No, a.", "Later", "Yes, b.", "No, b."]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=14), st.lists(CLICKS, max_size=3))
def test_any_clicks_leave_a_valid_rule(pieces, clicks):
    text, page = START + 'title = "css:h1"\n', page_of("".join(pieces))
    for click in clicks:
        with suppress(Refusal):
            text = take_back(pick(text, page, click)["text"], page, [click.number // 2])
        assert read_rule(text).url == ("post.example",)
