"""The steps that parse a page or run a flayer. They run in worker processes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from collective.feedfiller.errors import Blocked, Refusal, Skipped
from collective.feedfiller.fetching.response import Response
from collective.feedfiller.flaying.article import Article
from collective.feedfiller.flaying.chain import Chain
from collective.feedfiller.flaying.documents import document
from collective.feedfiller.flaying.flayer import Flayer
from collective.feedfiller.flaying.joining import join
from collective.feedfiller.flaying.page import Page, Teaser
from collective.feedfiller.flaying.refreshes import refresh_target
from collective.feedfiller.flaying.text import plain_text
from collective.feedfiller.flaying.walls import find_wall
from collective.feedfiller.flaying.wholebody import WholeBodyFlayer

# A feed's text that is shorter than this is taken for a teaser.
_FULL_TEXT_CHARACTERS = 400


@dataclass(frozen=True)
class Reading:
    """What one page holds: an article or its part, a refusal, or an address to go to instead."""

    article: Article = field(default_factory=Article)
    next_page: str = ""
    refusal: Refusal | None = None
    refresh: str = ""
    rewritten: str = ""

    def require_text(self) -> None:
        if self.refusal:
            raise self.refusal
        if not self.article.body:
            raise Skipped("The page holds no text. It may need JavaScript to show any.")


def rewritten(url: str, flayers: Sequence[Flayer], teaser: Teaser) -> str:
    """The address that a flayer prefers, going by `url` alone."""
    return Chain(flayers, Page(b"", url, teaser=teaser)).other_address("rewrite_url")


def read(
    response: Response, flayers: Sequence[Flayer], teaser: Teaser, refreshing: bool, rewriting: bool
) -> Reading:
    page = _page(response, teaser)
    if article := document(page):
        return Reading(_with_text(article))
    chain = Chain(flayers, page)
    if refreshing and (target := refresh_target(page)):
        return Reading(refresh=target)
    if rewriting and (target := chain.other_address("rewrite_url")):
        return Reading(rewritten=target)
    next_page = chain.other_address("next_page")
    article = _with_text(chain.article())
    # A new page, since flayers take theirs apart. It is parsed only if the article is in doubt.
    if wall := find_wall(replace(page), article.text):
        raise Blocked(wall)
    return Reading(article, next_page)


def wall_of_error_page(response: Response) -> str:
    return find_wall(_page(response, Teaser()), "")


def may_beat(feed_body: str, article: Article) -> bool:
    """A test that costs nothing, and that the feed's text must pass to be clearly better."""
    needed = 0 if article.flayer == WholeBodyFlayer.name else 1.5 * len(article.text)
    return len(feed_body) >= max(_FULL_TEXT_CHARACTERS, needed)


def finish(
    articles: Sequence[Article], urls: Sequence[str], feed_body: str, notes: Sequence[str]
) -> Article:
    """The pages as one article, with the feed's text for its body if that is clearly better."""
    article = join(articles, urls)
    if may_beat(feed_body, article) and _beats(plain_text(feed_body), article):
        note = "The feed gives more of the article than the page does, so its text was used."
        article, notes = replace(article, body=feed_body, flayer="feed"), [note]
    return _with_text(replace(article, notes=(*article.notes, *notes)))


def _beats(feed_text: str, article: Article) -> bool:
    if len(feed_text) < _FULL_TEXT_CHARACTERS:
        return False
    # The whole body comes with its menus, so a feed that has half as much has the article.
    factor = 0.5 if article.flayer == WholeBodyFlayer.name else 1.5
    return len(feed_text) >= factor * len(article.text)


def _page(response: Response, teaser: Teaser) -> Page:
    headers = {name.lower(): value for name, value in response.headers}
    return Page(response.content, response.url, response.header("Content-Type"), teaser, headers)


def _with_text(article: Article) -> Article:
    article.text  # noqa: B018 - cached here, so that the site's process need not work it out.
    return article
