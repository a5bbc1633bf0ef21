import json

import pytest

from collective.feedfiller import flay

URL = "https://post.example/news/piers.html"
TITLE = "Piers to be rebuilt"
LEAD = "The harbour board met on Tuesday, and agreed after a long debate to rebuild both piers."
LINES = [f"On day {n} the divers found more rotten piles under the north pier." for n in range(12)]
HTML = "".join(f"<p>{line}</p>" for line in LINES)
OTHER = {"url": "https://post.example/sport/cup.html", "headline": "Rovers hold on"}


def flayed(head, url=URL):
    html = f"<title>{TITLE} | Post</title>{head}<article><h1>{TITLE}</h1><p>{LEAD}</p></article>"
    return flay(html.encode(), url)


def linked(*things):
    things = [{"@type": "NewsArticle", "articleBody": "\n".join(LINES)} | one for one in things]
    return f'<script type="application/ld+json">{json.dumps(things)}</script>'


def state(script='<script type="application/json">{}</script>', **post):
    other = {"title": "Rovers hold on", "content": "<p>The keeper saved it.</p>" * 99}
    return script.format(json.dumps({"props": {"more": [other], "post": {"title": TITLE} | post}}))


@pytest.mark.parametrize(
    "thing",
    [
        {},
        {"headline": TITLE},
        {"url": f"{URL}?utm_source=feed", "headline": "What the board decided"},
        {"mainEntityOfPage": {"@id": "http://www.post.example/news/piers/"}},
        {"url": "https://agency.example/1", "headline": TITLE},
        {"isAccessibleForFree": True},
    ],
)
def test_the_pages_own_declared_text_is_used(thing):
    assert flayed(linked(thing)).text.splitlines() == LINES


@pytest.mark.parametrize(
    "thing",
    [
        OTHER,
        OTHER | {"headline": "Roads to be rebuilt"},
        {"url": OTHER["url"]},
        {"headline": "Rovers hold on"},
        {"@id": f"{OTHER['url']}#a"},
    ],
)
def test_another_storys_declared_text_is_not(thing):
    assert flayed(linked(thing)).text == LEAD


def test_stories_are_told_apart_by_the_number_in_their_address():
    other = linked({"url": "https://post.example/?p=8"})
    assert flayed(other, "https://post.example/?p=7").text == LEAD


def test_the_pages_own_story_is_found_after_another():
    other = OTHER | {"articleBody": "The keeper saved it. " * 99, "author": "Bo Sample"}
    article = flayed(linked(other, {"url": URL, "author": "Ada Example"}))
    assert (article.text.splitlines(), article.author) == (LINES, "Ada Example")


@pytest.mark.parametrize(
    "head",
    [
        *(
            linked({"isAccessibleForFree": no})
            for no in (False, "False", "false", "https://schema.org/False")
        ),
        linked({"hasPart": {"isAccessibleForFree": False, "cssSelector": ".paid"}}),
        linked({"isAccessibleForFree": True, "hasPart": [{}, {"isAccessibleForFree": "False"}]}),
        linked({}) + '<meta itemprop="isAccessibleForFree" content="false">',
        linked({}) + '<meta property="article:content_tier" content="locked">',
        linked({"articleBody": "", "isAccessibleForFree": False}) + state(content=HTML),
        state(content=HTML, isPaywalled=True),
        state(content=HTML, audience="only_paid"),
        state(content=HTML, is_free=False),
    ],
)
def test_text_behind_a_declared_paywall_is_not_read(head):
    assert flayed(head).text == LEAD


@pytest.mark.parametrize(
    "head",
    [
        state(content=HTML, isPaywalled=False),
        state("<script>window.__STATE__ = {};start()</script>", body="\n".join(LINES)),
        state(title={"rendered": TITLE}, content={"rendered": HTML}),
        state(title="What the board decided", slug="piers", bodyHtml=HTML),
        state(content_elements=[{"type": "text", "content": line} for line in LINES]),
        state(
            body=[
                {"_type": "block", "children": [{"text": line[:9]}, {"text": line[9:]}]}
                for line in LINES
            ]
        ),
        f"<script>a = JSON.parse({json.dumps(state('{}', content=HTML))})</script>",
    ],
)
def test_an_article_that_only_scripts_would_show_is_read_from_their_state(head):
    assert flayed(head).text.splitlines() == LINES
