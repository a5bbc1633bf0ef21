"""A publisher's story in its old layout and in its new one, and a rule for the old."""

PLEA = "Our reporting is free for all, so please consider a small gift to the Harbour Post today."
RULE = """# Taught by the harbour desk.
name = "post"
url = "127.0.0.1"
body = "css:.story-text"
strip = "css:.related"
"""


def paragraphs(subject, count=6):
    """No two subjects share many pairs of words, as no two real stories do."""
    return "".join(
        f"<p>The {subject} board met on day {n}, and {subject} crews told {subject} owners that "
        f"the {subject} plan would keep {subject} work going until {subject} week {n} ends.</p>"
        for n in range(1, count + 1)
    )


def framed(subject, inside, head=""):
    return (
        f'<!doctype html><html lang="en"><head><title>All about {subject}</title>{head}</head>'
        '<body><nav><a href="/">Home</a> <a href="/weather">Weather</a></nav>'
        f"<main><h1>All about {subject}</h1>{inside}</main>"
        '<footer><p class="legal">All rights with Harbour Post Ltd</p>'
        '<p><span class="pen">Ada Quay</span></p></footer></body></html>'
    )


def old(subject, tail="", count=6, head=""):
    related = '<aside class="related"><a href="/a">Tide tables</a> <a href="/b">Ferries</a></aside>'
    text = f'<div class="css-1x9k2 story-text">{paragraphs(subject, count)}{related}{tail}</div>'
    return framed(subject, text, head)


def new(subject, leftover=""):
    """`leftover` is what the old layout's class now holds."""
    box = f'<div class="story-text">{leftover}</div>' if leftover else ""
    return framed(
        subject, f'<section class="Prose_body__x8Yz1">{paragraphs(subject)}</section>{box}'
    )
