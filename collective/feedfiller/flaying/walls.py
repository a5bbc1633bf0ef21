"""Recognising pages that stand in front of an article."""

import re

from collective.feedfiller.flaying.page import Page


def find_wall(page: Page, text: str) -> str:
    """Why `page`, whose article reads `text`, is a wall. "" if it is none."""
    if len(text) < 400 and re.search("partners use cookies|checking your browser", page.source):
        return "The site shows a wall instead of the article."
    return ""
