from importlib import import_module
from pathlib import Path

import pytest
from zope.configuration import xmlconfig
from zope.configuration.config import ConfigurationConflictError
from zope.configuration.exceptions import ConfigurationError

from collective.feedfiller import flay
from collective.feedfiller.connecting.connectors import CONNECTORS
from collective.feedfiller.flaying.registry import registry
from collective.feedfiller.testing import story

EXAMPLES = Path(__file__).parents[1] / "docs/examples"
POST = 'class="harbour.flayers.Post"'
WHOLE = 'class="collective.feedfiller.flaying.wholebody.WholeBodyFlayer"'


@pytest.fixture(autouse=True)
def example(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.setattr(registry, "_flayers", dict(registry._flayers))
    yield import_module("harbour")
    registry.changes += 1
    CONNECTORS.packaged.clear()


def zcml(directives):
    return f"""<configure xmlns="http://namespaces.zope.org/zope"
                          xmlns:feedfiller="http://namespaces.plone.org/feedfiller">
      <include package="collective.feedfiller" file="meta.zcml" />{directives}</configure>"""


def test_the_guides_package_registers_its_flayer_and_connector(example):
    xmlconfig.file("configure.zcml", example)
    assert list(CONNECTORS.packaged) == ["notices"]
    told = '<div class="story"><p>The <a href="/piers">piers</a> are shut.</p></div>'
    page = story(tail=f'{told}<p class="signed">Told by <b>Night Desk</b></p>').encode()

    article = flay(page, "https://www.post.example/news/2026/piers")
    assert (article.flayer, article.text) == ("Post", "The piers are shut.")
    assert (article.author, article.copyright) == ("Night Desk", "© 2026 Harbour Post Ltd")
    assert 'href="https://www.post.example/piers"' in article.body
    assert flay(page, "https://post.example/newsletter").flayer == "automatic"


def test_two_flayers_for_one_pattern_conflict_however_it_is_spelled():
    with pytest.raises(ConfigurationConflictError, match=r"post\.example/news"):
        xmlconfig.string(
            zcml(
                f'<feedfiller:flayer url="post.example/news" {POST} />'
                f'<feedfiller:flayer url="other.example https://WWW.post.example/news/" {WHOLE} />'
            )
        )


def test_an_override_wins(tmp_path):
    overrides = tmp_path / "overrides.zcml"
    overrides.write_text(
        f'<flayer xmlns="http://namespaces.plone.org/feedfiller" url="post.example/news" {WHOLE} />'
    )
    xmlconfig.string(zcml(f'<includeOverrides file="{overrides}" /><include package="harbour" />'))
    assert registry.lookup("https://post.example/news/piers").name == "whole-body"


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ('url="post.example" class="builtins.dict"', "not a subclass"),
        (f'url="/news" {POST}', "must start with a host"),
        (f'url="post.example/?page=1" {POST}', "may only hold"),
    ],
)
def test_a_wrong_directive_names_its_cause(attributes, cause):
    with pytest.raises(ConfigurationError, match=cause):
        xmlconfig.string(zcml(f"<feedfiller:flayer {attributes} />"))
