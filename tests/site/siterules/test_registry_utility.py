import pytest
from zope.component import getGlobalSiteManager, getUtility
from zope.component.hooks import getSite
from zope.interface import implementer

from collective.feedfiller import api as filler
from collective.feedfiller.interfaces import IFlayer, IFlayerRegistry
from collective.feedfiller.siterules.flayers import FlayerRegistryUtility
from collective.feedfiller.testing import rss, story


@implementer(IFlayer)
class Echo:
    def __init__(self, name):
        self.name = name

    def body(self, page):
        return f"<p>Flayed by {self.name}.</p>"

    author = copyright = staticmethod(lambda page: None)


class Override(FlayerRegistryUtility):
    def lookup(self, url):
        if url.endswith("/broken"):
            raise KeyError
        if url.endswith("/mine"):
            return Echo("with a site" if getSite() else "without")
        return super().lookup(url)


@pytest.fixture
def override(portal):
    usual = getUtility(IFlayerRegistry)
    getGlobalSiteManager().registerUtility(Override(), IFlayerRegistry)
    yield
    getGlobalSiteManager().registerUtility(usual, IFlayerRegistry)


def test_a_replaced_utility_chooses_the_flayer(override, add_folder, publisher):
    links = {name: publisher.serve(f"/{name}", story(name)) for name in ("mine", "usual", "broken")}
    target = publisher.serve("/other/mine", story("ropes"))
    links["moved"] = publisher.serve("/moved", status=301, headers={"Location": target})
    feed = rss(*({"title": name, "link": link} for name, link in links.items()))
    filler.update(folder := add_folder(publisher.serve("/feed", feed)))
    for item in folder.objectValues():
        filler.fill(item)
    assert {item.title: item.flayer for item in folder.objectValues()} == {
        "mine": "with a site",
        "moved": "without",
        "usual": "automatic",
        "broken": "automatic",
    }
