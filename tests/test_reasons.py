import pickle
from copy import deepcopy

import pytest

from collective.feedfiller.errors import PassingFault
from collective.feedfiller.reasons import Reason, code_of, joined, located, rewritten
from collective.feedfiller.remote import messages

SLOW = Reason("slow", "${host} took ${seconds} seconds.", host="post.example", seconds=1500.5)
PAGE = Reason("page", "Page ${number} failed: ${cause}", number=2000, cause=PassingFault(SLOW))


def test_a_reason_is_its_english_text():
    assert PAGE == "Page 2,000 failed: post.example took 1,500.5 seconds."


def test_a_value_is_not_taken_for_a_placeholder():
    assert SLOW.having(host="${seconds} \\1", seconds=2) == "${seconds} \\1 took 2 seconds."


@pytest.mark.parametrize(
    "carried",
    [
        deepcopy,
        lambda value: pickle.loads(pickle.dumps(value, protocol=3)),
        lambda value: messages.loads(messages.dumps(value)),
    ],
)
def test_a_refusal_keeps_its_codes_and_values_on_any_way(carried):
    refusal = carried(PassingFault(PAGE, wait=5))
    reason = str(refusal)
    assert (reason, reason.code, refusal.wait) == (PAGE, "page", 5)
    assert reason.values["cause"].parts() == SLOW.parts()


def test_what_is_joined_has_the_code_of_its_first_reason():
    text = joined(["Plain.", "", located("url", ValueError(SLOW)), PAGE])
    assert text == f"Plain. url: {SLOW} {PAGE}"
    assert code_of(text) == "slow"
    assert code_of(joined(["Plain.", "Old."])) is None


def test_a_secret_is_taken_out_of_the_values_too():
    hidden = rewritten(PAGE, lambda text: text.replace("post.example", "***"))
    assert (hidden.code, hidden) == ("page", "Page 2,000 failed: *** took 1,500.5 seconds.")
    assert b"post.example" not in pickle.dumps(hidden)
