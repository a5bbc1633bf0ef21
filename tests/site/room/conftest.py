from io import BytesIO

import lxml.html
import pytest
from PIL import Image
from plone import api
from publisher import rss, story

from collective.feedfiller import api as filler
from collective.feedfiller.content.paths import path_of
from collective.feedfiller.filling.network import run_now
from collective.feedfiller.queueing.desk import current_desk
from collective.feedfiller.queueing.jobs import task_for

CC_BY = '<link rel="license" href="https://creativecommons.org/licenses/by/4.0/">'
RESERVED = '<meta name="tdm-reservation" content="1">'


@pytest.fixture
def picture():
    def make(size=(40, 30), format="PNG", noise=False, **options):
        image = Image.effect_noise(size, 60) if noise else Image.new("RGB", size, "teal")
        image.save(file := BytesIO(), format, **options)
        return file.getvalue()

    return make


@pytest.fixture
def room(add_folder, publisher, picture):
    """A public folder. Newest first: piers, a copy of it, seals, tides (private), gone (failed)."""
    image = publisher.serve("/piers.png", picture(), content_type="image/png")
    pages = {
        "piers": story("piers", head=f'<meta property="og:image" content="{image}">{CC_BY}'),
        "copy": story("piers"),
        "seals": story("seals", head=RESERVED)
        .replace("Harbour Desk", "Ada Marsh and Ben Okoro")
        .replace('lang="en"', 'lang="de-AT"'),
        "tides": story("tides").replace("Harbour Desk", "Cleo Private"),
        "gone": None,
    }
    entries = [
        {
            "title": name.title(),
            "link": publisher.serve(f"/{name}", page) if page else publisher.url(f"/{name}"),
            "description": f"A teaser on {name}.",
            "category": {"seals": "Nature", "tides": "Secret"}.get(name, "Harbour"),
            "pubDate": f"2026-03-{20 - number}T12:00:00Z",
        }
        for number, (name, page) in enumerate(pages.items())
    ]
    folder = add_folder(publisher.serve("/feed.xml", rss(*entries)))
    api.content.transition(folder, "publish")
    filler.update(folder)
    items = {item.title.lower(): item for item in folder.objectValues()}
    queue = current_desk().queue
    run_now([task_for(job) for name in pages for job in queue.on(path_of(items[name]))])
    for name in pages.keys() - {"tides"}:
        api.content.transition(items[name], "publish")
    items["seals"].final_url = "https://www.coast.example/seals"
    items["tides"].final_url = "https://hidden.example/tides"
    for item in items.values():
        item.reindexObject()
    return type("Room", (), {"folder": folder, **items})


@pytest.fixture
def read(visit):
    """The page as a tree."""

    def get(*args, **options):
        response = visit(*args, **options)
        assert response.status_code == 200
        return lxml.html.fromstring(response.text)

    return get


@pytest.fixture
def titles(read):
    return lambda *a, **k: [link.text for link in read(*a, **k).cssselect(".feed-entry h2 a")]


@pytest.fixture
def collect(portal):
    """A public collection. Each criterion is an index, an operation and a value."""

    def make(*criteria):
        prefix = "plone.app.querystring.operation"
        query = [{"i": i, "o": f"{prefix}.{o}", "v": v} for i, o, v in criteria]
        made = api.content.create(portal, "Collection", title="Some", query=query)
        made.sort_on, made.sort_reversed = "article_date", True
        api.content.transition(made, "publish")
        return made

    return make
