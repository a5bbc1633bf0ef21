"""Recognising cookie walls, bot checks and paywall stubs."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from lxml import etree

from collective.feedfiller.flaying import wallwords
from collective.feedfiller.flaying.page import Page

# The most text that each kind of wall has. These also spare most articles a closer look.
_CONSENT_CHARACTERS = 8000
_STUB_CHARACTERS = 2000
_BOT_CHECK_CHARACTERS = 1200
# A line that is shorter is a label or a heading. Phrases are sought in the start of a long one.
_PROSE_BYTES = 50
_LINE_CHARACTERS = 600
# How many lines after its text a stub says that there is more.
_NOTICE_LINES = 8
_WALL_SHARE = 0.75

_UNSEEN = ("head", "script", "style", "template", "svg", "select", "nav")
_INLINE = ("abbr", "b", "em", "font", "i", "mark", "small", "span", "strong", "sup", "time", "u")
_BUTTONS = etree.XPath("//input[@type='submit' or @type='button']/@value")
_HIDDEN = etree.XPath(
    "//body//*[@hidden or self::dialog or contains(translate(@style, ' ', ''), 'display:none')]"
)
_QUOTATION = re.compile(r"""["“„«「‘][^"“”«»「」]{4,200}["”“»」’]""")
_FOR_SUBSCRIBERS = re.compile(r"""isAccessibleForFree["']?\s*:\s*["']?(?i:false)""")
_BREAKS_OFF = re.compile(r"(\.\.\.|…)[\])]?$")


def find_wall(page: Page, text: str) -> str:
    """Why `page`, whose article reads `text`, is only a wall. "" if it is more."""
    if len(text) > _CONSENT_CHARACTERS:
        return ""
    suspect = _Suspect(page, text)
    if len(text) <= _BOT_CHECK_CHARACTERS and suspect.is_bot_check():
        return "The site shows a bot check instead of the article."
    if len(text) <= _STUB_CHARACTERS and suspect.is_paywall_stub():
        return "The site keeps the rest of the article behind a paywall or a login."
    if suspect.is_cookie_wall():
        return "The site shows a cookie wall instead of the article."
    return ""


class _Suspect:
    def __init__(self, page: Page, text: str) -> None:
        self._page = page
        self._lines = _lines(text.splitlines())
        self._prose = _prose(self._lines)

    def is_bot_check(self) -> bool:
        if not _is_all_about(wallwords.BOT_TOPIC, self._prose):
            return False
        # A bot check has a page to itself. A comment form's "prove you are human" does not.
        return (
            sum(map(len, self._shown)) <= 2 * _BOT_CHECK_CHARACTERS
            and _is_all_about(wallwords.BOT_TOPIC, _prose(self._shown))
            and _says(wallwords.CHECKS_FOR_BOTS, self._shown)
            and not self._has_a_story
        )

    def is_cookie_wall(self) -> bool:
        if not _is_all_about(wallwords.CONSENT_TOPIC, self._prose):
            return False
        if self._prose:
            asks = _says(wallwords.ASKS_CONSENT, self._prose[:3])
        else:
            asks = _says(wallwords.ASKS_CONSENT, self._shown) and not self._has_a_story
        labels = (line for line in self._shown if len(line) < 60)
        return asks and any(map(wallwords.ACCEPTS.search, labels))

    def is_paywall_stub(self) -> bool:
        if _says(wallwords.WITHHOLDS, self._lines[-_NOTICE_LINES:]):
            return True
        # A notice elsewhere may be a dialogue that the site holds ready on every page.
        if _says(wallwords.WITHHOLDS, self._after_the_text()):
            return True
        if not _FOR_SUBSCRIBERS.search(self._page.source):
            return False
        last = self._prose[-1] if self._prose else "…"
        return bool(_BREAKS_OFF.search(last)) or _says(wallwords.WITHHOLDS, self._shown)

    def _after_the_text(self) -> list[str]:
        visible = self._page_lines[1]
        if not self._prose:
            return [] if self._has_a_story else visible
        for number in reversed(range(len(visible))):
            if self._prose[-1][-30:] in visible[number]:
                return visible[number + 1 :][:_NOTICE_LINES]
        return []

    @cached_property
    def _has_a_story(self) -> bool:
        """Whether the page is about something, though it has few words: a picture or a video."""
        headline = _plain(self._page.teaser.title)
        return bool(replace(self._page).metadata.published) or headline in self._shown

    @property
    def _shown(self) -> list[str]:
        return self._page_lines[0]

    @cached_property
    def _page_lines(self) -> tuple[list[str], list[str]]:
        """The lines that the page may show, and those that it shows before any script runs."""
        tree = replace(self._page).tree  # Parsed anew: flayers take the page's own tree apart.
        etree.strip_elements(tree, *_UNSEEN, with_tail=False)
        for link in tree.iterfind(".//p//a"):
            link.tag = "span"
        etree.strip_tags(tree, *_INLINE)
        texts = [*tree.itertext(), *_BUTTONS(tree)]
        for element in _HIDDEN(tree):
            element.clear(keep_tail=True)
        return _lines(texts), _lines(tree.itertext())


def _lines(texts: Iterable[str]) -> list[str]:
    return [_plain(text) for text in texts if text and not text.isspace()]


def _plain(text: str) -> str:
    return " ".join(text.lower().split())


def _prose(lines: list[str]) -> list[str]:
    # By bytes, since scripts that take more of them a character say more with each.
    return [line for line in lines if len(line.encode()) >= _PROSE_BYTES]


def _says(phrases: re.Pattern[str], lines: list[str]) -> bool:
    return any(phrases.search(_QUOTATION.sub("", line[:_LINE_CHARACTERS])) for line in lines)


def _is_all_about(topic: re.Pattern[str], prose: list[str]) -> bool:
    spare = (1 - _WALL_SHARE) * sum(map(len, prose))
    for line in prose:
        if not topic.search(line, endpos=_LINE_CHARACTERS) and (spare := spare - len(line)) < 0:
            return False
    return True
