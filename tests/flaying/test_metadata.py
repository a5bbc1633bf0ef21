import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml.etree import tostring

from collective.feedfiller.flaying.page import Page, Teaser

URL = "https://post.example/news/piers.html"
TITLE = "Piers to be rebuilt"
STORY = f"<p>{'The harbour board agreed that the piers will be rebuilt by winter. ' * 4}</p>" * 3
FIELDS = """title authors published language image canonical_url copyright license
mining_reservation linked_data"""


def metadata(head="", top="", end="", footer="", heading=f"<h1>{TITLE}</h1>", lang="en", **page):
    html = (
        f'<html lang="{lang}"><head>{head}</head><body><nav><a href="/">Home</a></nav>'
        f"<article>{heading}{top}{STORY}{end}</article><footer>{footer}</footer>"
    )
    return Page(html.encode(), page.pop("url", URL), **page).metadata


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


def script(source):
    return f'<script type="application/ld+json">{source}</script>'


def article(**properties):
    return script(json.dumps({"@type": "NewsArticle", **properties}))


def every_field(found):
    return {name: getattr(found, name) for name in FIELDS.split()}


@pytest.mark.parametrize(
    ("head", "heading"),
    [
        (f"<title>{TITLE} | Harbour Post</title>", ""),
        (f"<title>Post - {TITLE}</title>", ""),
        (f"<title>{TITLE} - Harbour Post</title>", f"<h1>Harbour Post</h1><h2>{TITLE}</h2>"),
        (f"<title>Quay News: {TITLE}</title>", f"<h1>Quay News</h1><h2>{TITLE}</h2>"),
        ("<title>Harbour Post</title>", f'<h1><a href="/">Harbour Post</a></h1><h2>{TITLE}</h2>'),
        ("<title>Harbour Post</title>", f"<h1>{TITLE}</h1>"),
        (meta("og:title", TITLE), f"<h1><span>Harbour works</span> <span>{TITLE}</span></h1>"),
        (meta("og:title", TITLE), "<h1>Get our weekly letter</h1>"),
        (meta("og:title", TITLE) + article(), f"<h1>Harbour works: {TITLE}</h1>"),
        (meta("og:title", "Ten facts on the quay") + article(), f"<h1>{TITLE}</h1>"),
        (article(headline="Piers&nbsp;to be <em>rebuilt</em>\ud83d"), ""),
        ("", "<h1>Piers to be re\xadbuilt<button>Copy link</button><a href='#p'>¶</a></h1>"),
    ],
)
def test_title(head, heading):
    assert metadata(head, heading=heading).title == TITLE


def test_the_feeds_title_picks_the_heading():
    heading = f"<h1>Latest from the quay</h1><h1>{TITLE}</h1>"
    assert metadata(heading=heading, teaser=Teaser(TITLE)).title == TITLE


@pytest.mark.parametrize(
    "title",
    ["Why <em> matters", "R&D &notes", "Hull - Dover ferry stops", "Strike - no post on Monday"],
)
def test_a_title_keeps_its_own_text(title):
    assert metadata(article(headline=title), heading="").title == title


ADA, BO = "Ada Example", "Bo Sample"


@pytest.mark.parametrize(
    "parts",
    [
        {"head": article(author=[{"name": ADA}, {"givenName": "Bo", "familyName": "Sample"}])},
        {"head": article(author=[{"@id": "#a"}, BO]) + script(f'{{"@id":"#a","name":"{ADA}"}}')},
        {"head": article(author={"name": [ADA, BO, ADA.upper()]})},
        {"head": article(author=ADA), "top": f"<p>By {ADA} and {BO}</p>"},
        {"head": article(author="Post"), "top": f"<p>By {ADA} &amp; {BO}</p>"},
        {"head": meta("author", ADA) + meta("author", BO)},
        {"head": meta("article:author", "https://social.example/a") + meta("byl", f"{ADA}; {BO}")},
        {"top": f"<p>4. März 2026 | Von <a>{ADA}</a> und <a>{BO}</a> <span>Teilen</span></p>"},
        {"top": f"<p>Par {ADA} et {BO} le 4 mars 2026</p>"},
        {"top": f"<div>Written by</div><div>{ADA}, {BO}, Staff Writers</div>"},
        {"top": f'<a rel="author">{ADA}</a>, <a rel="author">{BO}</a>'},
        {"top": f'By <a rel="author">{ADA}</a> <a rel="author">{BO}</a>'},
        {"top": f'<ul><li><a rel="author">{ADA}</a><li><a rel="author">{BO}</a></ul>'},
        {"end": f'<i itemprop="author">{ADA}</i><i itemprop="author">{BO}</i>'},
        {"end": f'<div class="post-author">{ADA} and {BO}</div>'},
        {"end": f"<p>Text: {ADA}, {BO}</p>"},
        {"end": f"<h3>Authors</h3><p>{ADA}, {BO}</p>"},
        {"end": f"<p>By <strong>{ADA} and {BO}</strong></p>"},
        {"head": article(author="Post"), "end": f"<h4>Article by</h4><p>{ADA} and {BO}</p>"},
        {"top": f"<p>Interview: {ADA} und {BO}</p>"},
    ],
)
def test_authors_in_order(parts):
    assert metadata(**parts).authors == (ADA, BO)


@pytest.mark.parametrize(
    "top",
    [
        f"<p>04.03.2026 - {ADA}</p>",
        f"<p>{ADA} | Senior Writer | March 4, 2026</p>",
        f'<a href="/team/ada-example">{ADA}</a>',
    ],
)
def test_a_name_with_no_label_under_the_headline(top):
    assert metadata(top=top).authors == (ADA,)


@pytest.mark.parametrize(
    "parts",
    [
        {"top": '<p>4 March 2026 | <a href="/local">Harbour Life</a></p>'},
        {"top": "<p>New York | 4 March 2026</p>"},
        {"end": '<h4>By</h4><div><a rel="tag" href="/local">Harbour Life</a></div>'},
        {"top": "<p>By Tuesday, the crews had cleared the north pier of its planks.</p>"},
        {"top": "<p>By then it was late.</p>"},
        {"top": "<p>By Christmas the piers will stand</p>"},
        {"top": "<p>By Monday, Dover was cut off.</p>"},
        {"top": "<p>Von Hamburg nach Dover</p>"},
        {"top": f"<p>Photo by {ADA}</p>"},
        {"top": f"<p>Reviewed by {ADA}</p>"},
        {"top": f'<figure><figcaption class="author">By {ADA}</figcaption></figure>'},
        {"end": f'<blockquote>Good.<cite class="author">{ADA}</cite></blockquote>'},
        {"end": f'<div id="comments"><b class="author" itemprop="author">{ADA}</b></div>'},
        {"end": f'<div class="related"><p class="byline">By {ADA}</p></div>'},
        {"head": script(f'{{"@type": "ImageObject", "author": "{ADA}"}}')},
        {"head": meta("author", "{{ page.author }}")},
        {"footer": f"<p>Theme by {ADA}</p>"},
    ],
)
def test_no_author_is_invented(parts):
    assert metadata(**parts).authors == ()


IN_UTC = article(datePublished="2026-03-05T02:25:00Z")


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"head": article(datePublished="2026-03-04T09:30+01:00")}, "2026-03-04 09:30:00+01:00"),
        ({"head": IN_UTC, "top": "<p>March 4, 2026, 9:25 pm</p>"}, "2026-03-04 21:25:00-05:00"),
        ({"head": IN_UTC, "top": "<p>March 9, 2026, 9:25 pm</p>"}, "2026-03-05 02:25:00+00:00"),
        ({"head": IN_UTC + meta("pubdate", "2026-03-05T11:25+09:00")}, "2026-03-05 11:25:00+09:00"),
        ({"head": article(datePublished="soon") + meta("date", "2026-03-04")}, "2026-03-04"),
        ({"head": article(datePublished="1970-01-01"), "top": "<p>4 March 2026</p>"}, "2026-03-04"),
        ({"top": "<p>Updated 9 March 2026</p><p>Published 4 March 2026</p>"}, "2026-03-04"),
        ({"top": "<p>04/03/2026</p>", "lang": "fr"}, "2026-03-04"),
        ({"top": "<p>03/04/2026</p>"}, "2026-03-04"),
        ({"end": '<meta itemprop="datePublished" content="2026-03-04">'}, "2026-03-04"),
        ({"end": "<p>Veröffentlicht am 4. März 2026</p>"}, "2026-03-04"),
        ({"url": "https://post.example/2026/03/04/piers"}, "2026-03-04"),
        ({"end": '<div class="comment"><time datetime="2026-03-04"></time></div>'}, "None"),
        ({"top": f"<p>{'It was a long wait. ' * 3}The storm came on 4 March 2026.</p>"}, "None"),
    ],
)
def test_published(parts, expected):
    assert str(metadata(**parts).published).startswith(expected)


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"lang": "PT_br"}, "pt-BR"),
        ({"lang": "zh-hant-tw"}, "zh-Hant-TW"),
        ({"lang": "{{ lang }}", "head": meta("og:locale", "de_DE")}, "de-DE"),
        ({"lang": "", "headers": {"content-language": "fr, en"}}, "fr"),
        ({"lang": "utf-8"}, ""),
    ],
)
def test_language(parts, expected):
    assert metadata(**parts).language == expected


def test_addresses_are_absolute_and_safe():
    found = metadata(
        meta("og:image", "javascript:go()")
        + article(image=[{"url": "pier.jpg?size=2&copy=1"}])
        + '<link rel="canonical" href=""><meta property="og:url" content="/piers">'
    )
    assert found.image == "https://post.example/news/pier.jpg?size=2&copy=1"
    assert found.canonical_url == "https://post.example/piers"


HOLDER = "Harbour Post Ltd"
NOTICE = f"© 2026 {HOLDER}"
FULL_NOTICE = f"{NOTICE}. All rights reserved."


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"footer": f"<a>About</a> {FULL_NOTICE}"}, FULL_NOTICE),
        ({"footer": f"{NOTICE} | Privacy | Terms"}, NOTICE),
        ({"footer": f"<span>{NOTICE}</span><a>Contact</a>"}, NOTICE),
        ({"footer": f"© <script>year()</script><i>2026</i> <a>{HOLDER}</a>"}, NOTICE),
        ({"footer": f"<p>{NOTICE} Powered by Ink</p><p>Map © OpenStreetMap</p>"}, NOTICE),
        ({"footer": f"<p>{NOTICE}</p><p>Photos: © 2026 Snap Agency</p>"}, NOTICE),
        ({"footer": "<a>Harbour Post</a> © 2026 | Contact"}, "Harbour Post © 2026"),
        ({"footer": "Copyright (c) 2019-2026 Quay, Inc."}, "Copyright (c) 2019-2026 Quay, Inc."),
        ({"footer": "<b>Harbour Post</b><b>© 2026</b>"}, "Harbour Post © 2026"),
        ({"footer": "<a>Contact</a> © 2026 · Seaside Theme"}, "© 2026"),
        ({"footer": "© 2026. See <a>Terms</a>"}, "© 2026"),
        ({"footer": "© Quay, Pier &amp; Co, 1 Dock Road"}, "© Quay, Pier & Co"),
        ({"footer": "Copyright Quay Press 2026"}, "Copyright Quay Press 2026"),
        ({"footer": "Quay Press. Tous droits réservés."}, "Quay Press. Tous droits réservés."),
        ({"end": f"<p>{NOTICE}</p>"}, NOTICE),
        ({"head": meta("copyright", NOTICE)}, NOTICE),
        ({"head": article(copyrightHolder={"name": HOLDER}, copyrightYear=2026)}, NOTICE),
        ({"end": "<figure><img><figcaption>© 2026 Snap Agency</figcaption></figure>"}, ""),
        ({"end": "<div><img><span>© 2026 Snap Agency</span></div>"}, ""),
        ({"end": "<p>Foto: © 2026 Snap Agency</p>"}, ""),
        ({"end": "<pre>// Copyright 2026 Quay Software</pre>"}, ""),
        ({"end": "<p>Copyright law changed in 2019, said the clerk.</p>"}, ""),
        ({"end": "<p>The chart is marked © 1921 Admiralty, the clerk told the board.</p>"}, ""),
        ({"footer": "<a>Copyright</a> <a>Copyright policy</a>"}, ""),
    ],
)
def test_copyright(parts, expected):
    assert metadata(**parts).copyright == expected


DEED = "https://creativecommons.org/licenses/by-nc-sa/3.0/de/deed.en"
GPL = "https://www.gnu.org/licenses/gpl-2.0.html"


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"head": article(license=DEED)}, "CC BY-NC-SA 3.0 DE"),
        ({"footer": f'<a href="{DEED}">Some rights reserved</a>'}, "CC BY-NC-SA 3.0 DE"),
        ({"end": "<p>This text is licensed under CC-BY-ND 4.0.</p>"}, "CC BY-ND 4.0"),
        ({"footer": "Creative Commons Attribution-ShareAlike 4.0 License"}, "CC BY-SA 4.0"),
        ({"footer": '<a href="//creativecommons.org/publicdomain/zero/1.0/">Free</a>'}, "CC0 1.0"),
        ({"footer": f'<a rel="license" href="{GPL}">GPL</a>'}, GPL),
        ({"head": '<link rel="license" href="/imprint">'}, ""),
        ({"end": f'<figure><a rel="license" href="{DEED}">CC</a></figure>'}, ""),
        ({"end": f'<p>Photo: Snap, licensed <a href="{DEED}">CC BY-NC-SA</a></p>'}, ""),
        ({"end": "<p>The board had never heard of CC BY.</p>"}, ""),
    ],
)
def test_license(parts, expected):
    assert metadata(**parts).license == expected


STATEMENT = "Die Nutzung für Text und Data Mining nach § 44b UrhG bleibt vorbehalten."


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (
            {"head": meta("tdm-reservation", 1) + meta("tdm-policy", "/tdm.json")},
            "tdm-reservation: 1; tdm-policy: https://post.example/tdm.json",
        ),
        ({"headers": {"tdm-reservation": "1"}}, "tdm-reservation: 1"),
        ({"headers": {"tdm-reservation": "1"}, "head": meta("tdm-reservation", 0)}, ""),
        ({"head": meta("ROBOTS", "index, NoAI, noimageai")}, "robots: noai, noimageai"),
        ({"headers": {"x-robots-tag": "noai"}}, "robots: noai"),
        ({"headers": {"content-signal": "search=yes, ai-train=no"}}, "content-signal: ai-train=no"),
        ({"head": meta("robots", "noindex")}, ""),
        ({"footer": STATEMENT}, STATEMENT),
        ({"end": f"<p>{STATEMENT}</p>"}, ""),
    ],
)
def test_mining_reservation(parts, expected):
    assert metadata(**parts).mining_reservation == expected


@pytest.mark.parametrize(
    "source",
    ['{"a": "1"}', '//<![CDATA[\n{"a": "1"};\n//]]>', '[{"a": "1",},]', '{"@graph": [{"a": "1"}]}'],
)
def test_linked_data_is_flat_and_forgiving(source):
    broken = script("{") + script('{"a":' * 5000)
    assert metadata(broken + script(source)).linked_data[-1] == {"a": "1"}


keys = st.sampled_from(
    [
        *("@id", "@type", "@graph", "@value", "name", "url", "author", "headline", "image"),
        *("publisher", "license", "datePublished", "inLanguage", "copyrightHolder"),
    ]
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8) | st.just("http://["),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)
fragments = st.sampled_from(
    [
        *("<h1>", "</h1>", "<h2>", "<p>", "<a rel='author license'>", "</a>", "<footer>", "<img>"),
        *("<i itemprop='author image datePublished'>", "<b class='author'>", "<time>", "<title>"),
        *("<html class='author' itemprop='author'>", "<svg>", "<script>", "</script>", "<br>"),
        *("By ", ADA, ",", " | ", " ", "©", "2026-03-04", "CC BY", "All rights reserved", "\0"),
    ]
)
quick = settings(derandomize=True, deadline=None, max_examples=150)


@quick
@given(st.dictionaries(keys, values))
def test_linked_data_of_any_shape_costs_no_other_field(properties):
    found = every_field(metadata(article(**properties) + meta("og:url", URL)))
    assert (found["canonical_url"], found["language"]) == (URL, "en")


@quick
@given(st.lists(fragments, max_size=25))
def test_any_markup_is_read_and_left_as_it_was(parts):
    page = Page("".join(parts).encode(), URL)
    before = tostring(page.tree)
    every_field(page.metadata)
    assert tostring(page.tree) == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("itemprop", ["itemprop", "itemProp", "ITEMPROP"])
def test_microdata_and_licence_links_are_found_however_the_source_is_written(encoding, itemprop):
    html = (
        f'<h1>{TITLE}</h1>{STORY}<i {itemprop}="author">{ADA}</i><footer>'
        '<a href="https:&#47;&#47;creativecommons.org&#47;licenses/by/4.0/">Terms</a></footer>'
    )
    found = Page(html.encode(encoding), URL).metadata
    assert (found.authors, found.license) == ((ADA,), "CC BY 4.0")
