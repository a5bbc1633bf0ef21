from dataclasses import replace

import pytest

from collective.feedfiller.limits import LIMITS
from collective.feedfiller.sources.entry import Entry
from collective.feedfiller.sources.filters import Filter, wanted


@pytest.mark.parametrize(
    ("line", "text", "found"),
    [
        ("art", "Modern ART.", True),
        ("art", "The party starts", False),
        (" harbour  board ", "The Harbour\xa0Board met", True),
        ('"harbour board"', "harbour board", True),
        ("straße", "STRASSE", True),
        ("café", "cafe\u0301", True),
        ("caf", "café", False),
        ("o'brien", "O’Brien", True),
        ("C++", "in C++20", True),
        ("a.b", "axb", False),
        ("東京", "明日東京で", True),
        ("AI", "生成ＡＩの時代", True),
        ("서울", "서울에서", True),
        (r"/pier \d+/", "PIER 7", True),
        ("/^ad:/i", "Bad: news", False),
        (r"/\d{30}-\d{30}-\d{30}/", "1-2-3", False),
        ("24/7", "Open 24/7", True),
    ],
)
def test_matching(line, text, found):
    assert Filter([line]).matches(text) is found


@pytest.mark.parametrize("line", ["/(pier/", "//", "/(a{9999}){9999}/"])
def test_a_wrong_pattern_is_named(line):
    with pytest.raises(ValueError, match="The pattern") as error:
        Filter(["pier", line])
    assert line in str(error.value)


def test_blank_lines_make_an_empty_filter():
    assert not Filter(["", " ", "\ufeff"])
    assert not Filter([""]).matches("anything")


@pytest.mark.parametrize(
    ("keep", "skip", "kept"),
    [
        ([], [], True),
        (["ferry", "piers"], [], True),
        (["ferry"], [], False),
        (["winter storms"], [], True),
        (["piers"], ["sponsored"], False),
        ([], ["strong"], True),
    ],
)
def test_wanted(keep, skip, kept):
    entry = Entry("1", title="Piers", body="<strong>Winter</strong> storms", tags=("Sponsored",))
    assert wanted(entry, Filter(keep), Filter(skip)) is kept


def test_a_runaway_pattern_is_given_up_and_loses_no_entry():
    entry = Entry("1", title="a" * 80 + "!")
    keep, skip = (Filter(["/^(a|aa)+$/"], replace(LIMITS, filter_seconds=0.01)) for _ in range(2))
    assert wanted(entry, keep, skip)
    assert keep.runaways == skip.runaways == ["^(a|aa)+$"]
