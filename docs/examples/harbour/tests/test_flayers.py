import asyncio
from pathlib import Path

from harbour.flayers import Post

from collective.feedfiller.flaying.registry import registry
from collective.feedfiller.pipeline import Pipeline
from collective.feedfiller.testing import check_flayer, publishing

PAGES = Path(__file__).with_name("pages")


def test_the_stored_pages():
    check_flayer(Post, PAGES)


def test_two_pages_become_one_article():
    async def fill(url):
        async with Pipeline() as pipeline:
            return await pipeline.fill(url, flayers=registry.preferring(Post))

    with publishing() as post:
        url = post.serve("/news/piers", (PAGES / "piers.html").read_bytes())
        post.serve("/news/piers/timetable", '<div class="story">The first boat is at six.</div>')
        outcome = asyncio.run(fill(url))
    assert outcome.article.text.endswith("until May.\nThe first boat is at six.")
