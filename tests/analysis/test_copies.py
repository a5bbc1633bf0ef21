import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collective.feedfiller.analysis.copies import Text, candidates, enter, is_same_story, sketch

CREDIT = "This story is printed here by leave of the Harbour Post."


def paragraphs(seed, count=10):
    dice = random.Random(seed)
    words = ["".join(dice.choices("abcdefgh", k=4)) for _ in range(45 * count)]
    return [" ".join(words[start : start + 45]) for start in range(0, len(words), 45)]


def styled(lines):
    return [" ".join(w if n % 15 != 7 else "said" for n, w in enumerate(s.split())) for s in lines]


def same(one, other, headlines=("", ""), sources=("a.example", "b.example")):
    sides = zip((one, other), headlines, sources, strict=True)
    texts = [Text("\n".join(lines), [headline], source) for lines, headline, source in sides]
    assert is_same_story(*texts) == is_same_story(*reversed(texts))
    return is_same_story(*texts)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(), st.integers(4, 30))
def test_a_copy_may_be_cut_restyled_and_credited(seed, count):
    story = paragraphs(seed, count)
    half = story[: count // 2]
    for copy in (half, styled(story), styled(half), ["HARBOUR, Tuesday", *half, CREDIT]):
        assert same([*story, "Reporting by Ada Marsh, editing by Ben Okoro"], copy)


@pytest.mark.parametrize("place", [0, 4, 9])
@pytest.mark.parametrize("sources", [("a.example", "a.example"), ("a.example", "b.example")])
def test_bulletins_that_differ_in_one_paragraph_are_two_stories(place, sources):
    common = paragraphs("template", 9)
    one, other = ([*common[:place], *paragraphs(own, 1), *common[place:]] for own in "ab")
    assert not same(one, other, sources=sources)


@pytest.mark.parametrize(
    ("names", "headlines"),
    [(("kettle", "toaster"), ("Recall: kettle", "Recall: toaster")), (("T100", "T200"), ("", ""))],
)
def test_one_word_that_matters_tells_bulletins_apart(names, headlines):
    one, other = (
        [f"Acme is recalling its {n}, which can catch fire.", *paragraphs(1)] for n in names
    )
    assert not same(one, other, headlines, ("a.example", "a.example"))


def test_little_in_common_is_no_copy():
    notice = paragraphs("notice", 2)
    assert not same([*paragraphs(1, 3), *notice], [*paragraphs(2, 3), *notice])
    assert not same(["A picture"], ["A picture"])
    assert not same([], [])


def test_a_copy_finds_its_own_bulletin_among_many():
    index, common = {}, paragraphs("template", 9)
    texts = ["\n".join([*paragraphs(number, 1), *common]) for number in range(200)]
    for number, text in enumerate(texts):
        enter(index, sketch(text), number)
    assert all(n in candidates(index, sketch(f"{texts[n]}\n{CREDIT}")) for n in range(200))


def test_a_shared_phrase_makes_no_candidate():
    index, story = {}, paragraphs("story", 20)
    enter(index, sketch("\n".join(story)), 0)
    quoting = sketch("\n".join([*story[:2], *paragraphs("other", 18)]))
    assert index.keys() & quoting
    assert candidates(index, quoting) == []
