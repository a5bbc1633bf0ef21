from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from collective.feedfiller.sources.lines import FeedLine, read_lines

FEED = "https://post.example/Feed"


@pytest.mark.parametrize(
    ("text", "prefix", "address"),
    [
        (f"Post: |{FEED}", "Post: ", FEED),
        (f" Post:|  {FEED}\r", "Post: ", FEED),
        (f"post.example - |{FEED}", "post.example - ", FEED),
        (f"|{FEED}", "", FEED),
        (f"\ufeff\xa0<{FEED}> ", "", FEED),
        ("HTTPS://Post.Example/Feed#top", "", FEED),
        ("FEED://post.example/Feed", "", "http://post.example/Feed"),
        (f"feed:{FEED}", "", FEED),
        ("post.example/Feed", "", FEED),
        ("post.example", "", "https://post.example/"),
        ("डाक.example", "", "https://डाक.example/"),
        ("localhost:8080/a b", "", "https://localhost:8080/a%20b"),
        ("Ann:Pass@Post.example/", "", "https://Ann:Pass@post.example/"),
        (f"{FEED}?tags=a|b", "", f"{FEED}?tags=a|b"),
        ("post.example/Feed?tags=a|b", "", f"{FEED}?tags=a|b"),
        (f"Post: |{FEED}?tags=a|b", "Post: ", f"{FEED}?tags=a|b"),
    ],
)
def test_a_line(text, prefix, address):
    line = FeedLine.parse(text)
    assert (line.prefix, line.address) == (prefix, address)
    assert FeedLine.parse(str(line)) == line


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ftp://ann:hunter2@post.example/", "must start with http"),
        ("file:///hunter2", "must start with http"),
        ("https://ann:hunter2/x@post.example/", "write / as %2F"),
        ("hunter2", "not a web address"),
        ("newsletter:0:hunter2", "not a web address"),
        ("https://", "not a web address"),
        ("Post: |", "no address"),
        (f"{FEED}?key=hunter2 {FEED}", "one address a line"),
        (f"{FEED}?key=hunter2,{FEED} {FEED}", "one address a line"),
        (f"{FEED};{FEED}", "one address a line"),
        (f"{FEED}\thunter2", "one address a line"),
        ("https://.de/", "not a web address"),
        (f"Post: {FEED}", "| between a prefix"),
    ],
)
def test_a_wrong_line_is_explained_and_not_repeated(text, cause):
    with pytest.raises(ValueError, match=r"^Line 2: ") as error:
        read_lines(["", text])
    assert cause in str(error.value)
    assert "hunter2" not in str(error.value)


def test_blank_lines_and_repeats_are_dropped():
    lines = read_lines(["\ufeff", f"A |{FEED}", " ", "POST.example/Feed", f"{FEED}/2"])
    assert list(map(str, lines)) == [f"A |{FEED}", f"{FEED}/2"]


@given(st.lists(st.sampled_from([*"|/:@?# .a[", "http://", "feed:", "post.example"])).map("".join))
def test_a_line_that_is_accepted_reads_back_the_same(text):
    line = None
    with suppress(ValueError):
        line = FeedLine.parse(text)
    assert line is None or FeedLine.parse(str(line)) == line
