"""Made-up articles on a few subjects, for the tests of topics."""

import random

from collective.feedfiller.testing import rss

SUBJECTS = {
    "ships": "ferry harbour captain cargo anchor pier sailor tide vessel crew dock voyage",
    "sport": "goal striker referee league match stadium coach penalty keeper season team trophy",
    "money": "bank loan interest shares profit budget inflation market investor debt tax pension",
}
COMMON = "the and of a to in was said that on for with people town week report after new"


def text_on(subject, number):
    """Return paragraphs that have half of the subject's words, among common ones."""
    chance = random.Random(f"{subject} {number}")
    words = chance.sample(SUBJECTS[subject].split(), 6) + COMMON.split()
    return "\n".join(f"{' '.join(chance.choices(words, k=40)).capitalize()}." for _ in range(4))


def page_on(subject, number, month=3):
    title = f"{subject.title()} {number}"
    date = f"2026-{month:02}-{number % 28 + 1:02}T12:00:00Z"
    paragraphs = "".join(f"<p>{line}</p>" for line in text_on(subject, number).splitlines())
    return (
        f'<html lang="en"><head><title>{title}</title>'
        f'<meta property="article:published_time" content="{date}"></head>'
        f"<body><article><h1>{title}</h1>{paragraphs}</article></body></html>"
    )


def publish(publisher, numbers, path="/subjects.xml"):
    """Serve an article on each subject for each number, and return their feed's address."""
    entries = [
        {
            "title": f"{subject.title()} {number}",
            "link": publisher.serve(f"/{subject}/{number}", page_on(subject, number)),
        }
        for number in numbers
        for subject in SUBJECTS
    ]
    return publisher.serve(path, rss(*entries))
