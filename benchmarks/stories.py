"""Any number of different news stories, made of the real sentences in the corpus.

Story N is always the same. It has 8 to 30 sentences of one language, and a few made-up names, so
that the vocabulary keeps growing as that of real news does. Each 20th story is a copy of another.
"""

import json
import re
import tarfile
from datetime import UTC, datetime, timedelta
from html import escape
from pathlib import Path
from random import Random
from typing import NamedTuple

SOURCES, AUTHORS, TAGS, DAYS = 200, 2000, 40, 180
LAST_DAY = datetime(2026, 9, 1, tzinfo=UTC)
# No address or markup, so that no story leads anywhere.
SENTENCE = re.compile(r"(?<=[.!?\n] |.\n)[A-ZÄÖÜÉ][^.!?\n<>/@]{40,300}[.!?]")


class Story(NamedTuple):
    number: int
    # The number of the story that it is a copy of, or its own.
    original: int
    title: str
    paragraphs: list[str]
    language: str
    source: str
    author: str
    tags: tuple[str, ...]
    date: datetime

    @property
    def body(self) -> str:
        return "".join(f"<p>{escape(paragraph)}</p>" for paragraph in self.paragraphs)

    @property
    def page(self) -> str:
        head = f'<title>{escape(self.title)}</title><meta name="author" content="{self.author}">'
        article = f"<article><h1>{escape(self.title)}</h1>{self.body}</article>"
        return f'<html lang="{self.language}"><head>{head}</head><body>{article}</body></html>'


def read_sentences(corpus: Path) -> dict[str, list[str]]:
    """By language. The web set is in English."""
    texts: dict[str, list[str]] = {"en": [], "de": [], "fr": []}
    for archive in ("topics", "web"):
        with tarfile.open(corpus / f"{archive}.tar.xz", "r|xz") as tar:
            for entry in tar:
                language = Path(entry.name).stem.replace("truth", "en")
                if language in texts and entry.name.endswith(".json"):
                    texts[language] += [one["text"] for one in json.load(tar.extractfile(entry))]
    return {code: sorted(set(SENTENCE.findall("\n".join(some)))) for code, some in texts.items()}


class Stories:
    def __init__(self, sentences: dict[str, list[str]]) -> None:
        self.sentences = sentences
        self.words = sorted(set(re.findall(r"\b[a-z]{6,}\b", " ".join(sentences["en"][::5]))))

    def __getitem__(self, number: int) -> Story:
        original = number - 7 if number % 20 == 19 else number
        shared, own = Random(original), Random(-number - 1)
        language = shared.choice(["en"] * 8 + ["de", "fr"])
        title, *sentences = shared.sample(self.sentences[language], 1 + shared.randint(8, 30))
        # Half of the names are new, and half have been in earlier stories.
        for place in range(6):
            old, new = shared.randrange(3 * original + 1), 3 * original + place // 2
            name = self.name(old if place % 2 else new)
            sentences[place] = f"{name}: {sentences[place]}"
        return Story(
            number,
            original,
            " ".join(title.split()[:10]),
            [" ".join(sentences[start : start + 3]) for start in range(0, len(sentences), 3)],
            language,
            f"paper{own.randrange(SOURCES)}.example",
            f"{self.name(author := own.randrange(AUTHORS))} {self.name(author + AUTHORS)}",
            tuple(sorted({f"Tag {own.randrange(TAGS)}" for _ in range(2)})),
            LAST_DAY - timedelta(minutes=shared.randrange(DAYS * 24 * 60)),
        )

    def name(self, number: int) -> str:
        first = self.words[number * 7919 % len(self.words)]
        second = self.words[number * 104729 % (len(self.words) - 1)]
        return (first[:5] + second[-5:]).title()
