import pytest
from layouts import PLEA, new, old

from collective.feedfiller.flaying.rules.loading import collect_rules

CONFIG = """# A comment
body: //div[@id='gone']
body: //div[contains(@class, 'story-text')]
author: //span[@class='pen']
strip_id_or_class: 'related'
strip_id_or_class: story
strip_image_src: /pixel
find_string: board
replace_string: council
replace_string(crews): hands
prune: no
"""
MANY = {f"site{n}.example.txt": "body: //main" for n in range(30)}


def test_a_site_config_is_applied(flay):
    tail = '<img src="/pixel.gif"><p class="ad">Buy</p><p style="display: none">Unseen</p>'
    files = {"post.example.txt": CONFIG, "global.txt": "strip_id_or_class: ad"}
    article = flay(files, old("piers", tail))
    assert (article.flayer, article.author) == ("rule:post.example", "Ada Quay")
    assert article.text.startswith("The piers council met on day 1, and piers hands")
    assert article.body.endswith("piers week 6 ends.</p>")


@pytest.mark.parametrize(
    ("host", "is_served"),
    [
        ("a.post.example", True),
        ("www.a.post.example", True),
        ("a.b.post.example", False),
        ("post.example", False),
        ("www.post.example", False),
    ],
)
def test_a_wildcard_file_covers_one_level(flay, host, is_served):
    article = flay({".post.example.txt": CONFIG}, old("piers"), f"https://{host}/piers")
    assert article.flayer == ("rule:any.post.example" if is_served else "automatic")


def test_a_page_link_keeps_its_condition(chain):
    files = {"post.example.txt": "single_page_link: //a/@href\nif_page_contains: //*[@id='pages']"}
    link = '<a href="/all">All</a>'
    assert chain(files, link).other_address("rewrite_url") == ""
    assert chain(files, link + "<p id=pages>").other_address("rewrite_url").endswith("/all")


def test_logins_cookies_and_disguises_are_left_out_and_listed():
    config = CONFIG + "requires_login: yes\nlogin_uri: https://post.example/secret\n"
    config += "http_header(Cookie): secret=1\nhttp_header(user-agent): Secretbot\nstrip: //["
    collection = collect_rules({"post.example.txt": config.encode(), "LICENSE.txt": b"Free: yes"})
    assert collection.left_out == {
        "LICENSE.txt": ["the whole file (it is not named after a host)"],
        "post.example.txt": [
            "the login",
            "http_header(cookie) (a cookie)",
            "http_header(user-agent) (a disguise)",
            "a strip line (Invalid expression)",
        ],
    }
    assert "secret" not in collection.definitions["post.example"].text.lower()


def test_our_own_rule_wins_over_a_site_config(flay):
    files = {"post.example.txt": CONFIG, "own.toml": 'url = "post.example"\nbody = "css:.legal"'}
    assert flay(files, old("piers")).flayer == "rule:own"


@pytest.mark.parametrize("others", [{}, MANY])
@pytest.mark.parametrize("html", [new("piers"), new("piers", "<p>Share this story</p>")])
def test_a_stale_config_does_no_harm(flay, others, html):
    article = flay({"post.example.txt": "body: //*[@class='story-text']", **others}, html)
    assert (article.flayer, article.body) == ("automatic", flay({}, html).body)


def test_one_of_many_configs_may_take_out_a_line_but_not_a_part_of_the_article(flay):
    html = old("piers", f"<p>{PLEA}</p>", count=90)
    line, part = (
        flay({"post.example.txt": f"body: //main\nstrip: //main/div/p[{which}]", **MANY}, html)
        for which in ("last()", "position() > 60")
    )
    assert line.text.endswith("piers week 90 ends.")
    assert part.text == flay({}, html).text


def test_a_line_that_is_no_directive_is_listed():
    collection = collect_rules({"post.example.txt": b"# Fine\nbody: //main\ntitle //h1"})
    assert collection.left_out == {"post.example.txt": ["the line 'title //h1' (no directive)"]}
