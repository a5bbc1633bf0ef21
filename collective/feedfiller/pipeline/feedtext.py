"""Whether a feed's own text is clearly better than what its page gave."""

from collective.feedfiller.flaying.article import Article
from collective.feedfiller.flaying.joining import share_of_new
from collective.feedfiller.flaying.text import plain_text
from collective.feedfiller.flaying.wholebody import WholeBodyFlayer

# A shorter text is taken for a teaser.
_FULL_TEXT_CHARACTERS = 400
_MENU_LINE_CHARACTERS = 60
_LONGER, _FAR_LONGER = 1.5, 3


def may_be_better(feed_body: str, article: Article) -> bool:
    """A first look that costs nothing: markup only adds to a text's length."""
    needed = 0 if article.flayer == WholeBodyFlayer.name else _LONGER * len(article.text)
    return len(feed_body) >= max(_FULL_TEXT_CHARACTERS, needed)


def is_better(feed_body: str, article: Article) -> bool:
    feed_text = plain_text(feed_body)
    if len(feed_text) < _FULL_TEXT_CHARACTERS:
        return False
    text, factor = article.text, _LONGER
    if article.flayer == WholeBodyFlayer.name:
        # The same story without the menus is better already.
        prose = (line for line in text.splitlines() if len(line) > _MENU_LINE_CHARACTERS)
        text, factor = "\n".join(prose), 0.9
    # A text that tells something else may be a comment on the article, so it needs a wider lead.
    if share_of_new(text, [feed_text]) > 0.5:
        factor = _FAR_LONGER
    return len(feed_text) >= factor * len(text)
