"""The index of sketches tells what a plain dict would, however its segments are cut and joined."""

from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from collective.feedfiller.analysis import copies
from collective.feedfiller.content import sketches
from collective.feedfiller.content.numbers import NumberSet, is_in
from collective.feedfiller.content.sketches import SketchIndex

HASHES = st.sets(st.integers(0, 60) | st.integers(2**32 - 5, 2**32 - 1), max_size=40).map(sorted)
NUMBERS = st.lists(st.integers(0, 20) | st.integers(1, 20).map(lambda low: 2**62 + low))


@given(st.lists(st.tuples(st.sampled_from("abcdefgh"), HASHES), max_size=30))
def test_it_agrees_with_a_dict(changes):
    index, plain, numbers, names = SketchIndex(), {}, {}, {}
    with patch.multiple(sketches, SHORT_SEGMENT=2, LONG_SEGMENT=6):
        for name, hashes in changes:
            expected = [names[number] for number in copies.candidates(plain, hashes)]
            assert index.candidates(hashes) == expected
            index.discard(old := numbers.get(name), name)
            assert not index.has(old, name, hashes)
            plain = {key: holder for key, holder in plain.items() if holder.number != old}
            numbers[name] = number = index.enter(name, hashes)
            names[number] = name
            keys = copies.enter(plain, hashes, number)
            assert (number is not None) == bool(keys) == index.has(number, name, hashes)
            assert not index.has(number, name, keys[1:])


def test_an_item_cannot_take_out_another_whose_number_it_has_copied():
    index = SketchIndex()
    index.discard(index.enter("first", [1, 2, 3]), "copy_of_first")
    assert index.candidates([1, 2, 3]) == ["first"]


@given(NUMBERS, NUMBERS, NUMBERS)
def test_a_number_set_is_a_set(first, added, discarded):
    numbers, expected = NumberSet(first), {*first, *added} - {*discarded}
    numbers.add(added)
    numbers.discard(discarded)
    assert numbers.ascending.tolist() == sorted(expected)
    assert all((number in numbers) == (number in expected) for number in range(21))
    assert is_in(np.arange(21), numbers.ascending).tolist() == [n in expected for n in range(21)]
