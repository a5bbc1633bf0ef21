"""What the pipeline hands back. A refusal is a result too, so that the rest go on."""

from dataclasses import dataclass

from collective.feedfiller.errors import Refusal, Status
from collective.feedfiller.fetching.response import Response
from collective.feedfiller.flaying.article import Article
from collective.feedfiller.sources.entry import Feed


@dataclass(frozen=True)
class Outcome:
    """How the filling of one link ended: with an article or with a refusal."""

    article: Article | None = None
    refusal: Refusal | None = None
    # Every page of the article, in order. A refused page is here too, if it came whole.
    pages: tuple[Response, ...] = ()

    @property
    def status(self) -> Status:
        return self.refusal.status if self.refusal else Status.FILLED

    @property
    def reason(self) -> str:
        return " ".join(self.article.notes) if self.article else str(self.refusal)

    @property
    def final_url(self) -> str:
        return self.pages[0].url if self.pages else ""


@dataclass(frozen=True)
class Validators:
    """What lets the next poll see that a feed has not changed."""

    etag: str = ""
    last_modified: str = ""
    # Of the feed's bytes, for servers that send neither header.
    digest: str = ""


@dataclass(frozen=True)
class Poll:
    """How the reading of one source ended. With no feed and no refusal, it has not changed."""

    feed: Feed | None = None
    refusal: Refusal | None = None
    validators: Validators = Validators()
    # Where to ask from now on: after a permanent redirect, or the feed that a home page names.
    moved_to: str = ""
    # The server answered 410.
    gone: bool = False
