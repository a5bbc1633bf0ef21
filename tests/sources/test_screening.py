import pytest

from collective.feedfiller.sources.entry import Entry
from collective.feedfiller.sources.screening import NOT_KEPT, Screen


@pytest.mark.parametrize(
    ("keep", "title", "reason"),
    [
        ("ferry, cargo ship", "A cargo ship is late", None),
        ("ferry,/boats?/", "A boat", None),
        ("ferry, cargo ship", "A ship is late", NOT_KEPT),
        ('"Marsh, Ada"', "Ada Okoro", NOT_KEPT),
        ('"Marsh, Ada", ferry', "By Marsh, Ada", None),
        ("/a{2,3}h/", "Aah", None),
        ("1,000 jobs", "1 job", NOT_KEPT),
        ("ferry", "A ferry advert", "advert"),
    ],
)
def test_why_an_entry_is_left_out(keep, title, reason):
    assert Screen([keep], ["", "sale", "advert"]).why_left_out(Entry("1", title=title)) == reason
