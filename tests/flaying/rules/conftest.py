import pytest

from collective.feedfiller.flaying.chain import Chain
from collective.feedfiller.flaying.page import Page
from collective.feedfiller.flaying.registry import Rank, registry
from collective.feedfiller.flaying.rules.loading import collect_rules, register


@pytest.fixture
def chain():
    """The flayers for a page, with the rules in `files` or the one rule in a text."""

    def make(files, html, url="https://post.example/news/piers"):
        if isinstance(files, str):
            files = {"post.toml": files if "url =" in files else f'url = "post.example"\n{files}'}
        collection = collect_rules({name: text.encode() for name, text in files.items()})
        assert not collection.mistakes
        flayers = registry.copy()
        register(flayers, collection.definitions.values(), Rank.LOCAL_RULE)
        return Chain(flayers.chain(url), Page(html.encode(), url))

    return make


@pytest.fixture
def flay(chain):
    return lambda *given: chain(*given).article()
