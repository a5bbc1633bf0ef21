from hypothesis import given
from hypothesis import strategies as st

from collective.feedfiller.content.duplicates import alike, sketch


def text(subject, paragraphs):
    lines = (
        f"Paragraph {n} tells at some length of the {subject} by the quay."
        for n in range(paragraphs)
    )
    return "\n".join(lines)


@given(st.integers(8, 200), st.text("abc", min_size=1))
def test_a_copy_with_its_own_dateline_and_credit_is_alike(paragraphs, subject):
    story = text(subject, paragraphs)
    copy = f"HARBOUR, Tuesday\n{story}\nThis story is printed here by leave of the Harbour Post."
    assert alike(sketch(story), sketch(copy))


@given(st.integers(1, 200), st.integers(0, 2))
def test_stories_that_share_only_a_sites_notices_are_not_alike(paragraphs, notices):
    one, other = (f"{text(name, paragraphs)}\n{text('site', notices)}" for name in ("pier", "seal"))
    assert not alike(sketch(one), sketch(other))


def test_texts_with_no_paragraph_are_not_alike():
    assert not alike(sketch("A picture"), sketch("A picture"))
