from datetime import UTC, date, datetime

import pytest
from bs4 import BeautifulSoup
from lxml.html import fragment_fromstring

from collective.feedfiller.flaying.answers import as_date, as_names

TIME = '<time datetime="2026-03-04">last Wednesday</time>'


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("By Ada Example and Bo Sample | 4 March 2026", ["Ada Example", "Bo Sample"]),
        ("Posted by ada on March 4, 2026", ["ada"]),
        ("Von Ada von Example am 04.03.2026", ["Ada von Example"]),
        ("Ada Example, PhD, Bo Sample Jr.", ["Ada Example, PhD", "Bo Sample Jr."]),
        ("Ada Example, Political Editor", ["Ada Example"]),
        ("Ada Example in Dover", ["Ada Example"]),
        ("Example, Ada; Sample, Bo", ["Example, Ada", "Sample, Bo"]),
        ("ada@post.example (Ada Example)", ["Ada Example"]),
        ("記者：山田太郎、佐藤花子", ["山田太郎", "佐藤花子"]),
        (["By", " Ada\nExample ", ",", None, "ADA EXAMPLE"], ["Ada Example"]),
        (("Ada Example and Friends of the Pier",), ["Ada Example and Friends of the Pier"]),
        (fragment_fromstring("<p>By <a>Ada Example</a></p>"), ["Ada Example"]),
        (None, []),
    ],
)
def test_names(answer, expected):
    assert list(as_names(answer)) == expected


@pytest.mark.parametrize(
    "name",
    ["admin", "Channel 4 News", "Women in Sailing", "Marks & Sons", "Byron Bay", "Di Example"],
)
def test_a_name_is_left_alone(name):
    assert as_names(name) == (name,)


@pytest.mark.parametrize(
    "answer",
    [
        "Published on 4 March 2026",
        ["4", "März", "2026"],
        date(2026, 3, 4),
        datetime(2026, 3, 4),
        fragment_fromstring(TIME),
        BeautifulSoup(TIME, "html.parser").select("time"),
    ],
)
def test_dates(answer):
    assert as_date(answer) == datetime(2026, 3, 4, tzinfo=UTC)


def test_no_answer_is_no_date_and_a_wrong_one_is_named():
    assert as_date([]) is None
    with pytest.raises(ValueError, match="no date in 'soon'"):
        as_date("soon")
