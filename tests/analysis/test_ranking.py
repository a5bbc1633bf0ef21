import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from subjects import SUBJECTS, text_on

from collective.feedfiller.analysis import jobs, rank
from collective.feedfiller.analysis.space import Space, stacked
from collective.feedfiller.analysis.topic import Topic
from collective.feedfiller.cli import main

# Every third text is on ships.
TEXTS = [text_on(subject, number) for number in range(30) for subject in SUBJECTS]
SHIPS = list(range(0, 90, 3))


def in_signs(text, first, length):
    """The same text in a script without spaces."""
    words = sorted(set(" ".join(TEXTS).lower().replace(".", "").split()))
    numbers = (words.index(word) for word in text.lower().replace(".", "").split())
    return "".join(chr(first + (n * (k + 1) + k * (n // 40)) % 40) for n in numbers for k in length)


@pytest.mark.parametrize(
    "texts",
    [
        TEXTS,
        TEXTS[:12],
        [in_signs(text, 0x4E00, range(2)) for text in TEXTS],
        [in_signs(text, 0x0E01, range(5)) for text in TEXTS],
    ],
    ids=["English", "a dozen", "Han", "Thai"],
)
@pytest.mark.parametrize("unlike", [[1, 2, 4, 5], []])
def test_a_few_examples_find_their_subject(texts, unlike):
    scores = rank(texts, like=[0, 3], unlike=unlike)
    ships = [number for number in SHIPS if number < len(texts)]
    assert sorted(np.argsort(scores)[-len(ships) :]) == ships
    assert scores == rank(texts, like=[3, 0], unlike=unlike)


def test_a_pile_that_is_larger_than_the_sample(monkeypatch):
    monkeypatch.setattr("collective.feedfiller.analysis.training.SAMPLE", 41)
    scores = rank([*TEXTS, ""], like=[0, 3, 6], unlike=[1, 2, 4])
    assert [number for number, score in enumerate(scores) if score > 0] == SHIPS


@settings(max_examples=25)
@given(st.lists(st.sampled_from(["", "!", "aa", "aa bb", "東", TEXTS[0]]), min_size=1, max_size=40))
def test_any_pile_gets_finite_scores(texts):
    scores = rank(texts, like=[0])
    assert len(scores) == len(texts) and np.isfinite(scores).all()


@pytest.mark.parametrize(
    ("like", "unlike", "why"),
    [([], [1], "at least one"), ([90], [], "position 90"), ([-1], [], "-1"), ([1], [1], "both")],
)
def test_wrong_examples_are_refused(like, unlike, why):
    with pytest.raises(ValueError, match=why):
        rank(TEXTS, like, unlike)


def test_a_stored_space_places_a_text_where_training_did():
    content, vectors = jobs.learn_space(TEXTS)
    again = Space.from_bytes(content).vectors(TEXTS).astype(float)
    assert np.median(np.abs(again - stacked(vectors)).max(axis=1)) < 0.01


def test_the_estimate_is_honest():
    _, vectors = jobs.learn_space(TEXTS)
    marks = {
        "few": (SHIPS[:9], list(range(1, 40, 3))),
        "real": (SHIPS[:10], list(range(1, 31, 3))),
        "chance": (list(range(15)), list(range(15, 30))),
    }
    few, real, chance = jobs.learn_topics(vectors, marks).values()
    assert few.accuracy is None
    assert (real.found, real.rejected) == (10, 10)
    assert chance.accuracy[0] < 0.5
    assert Topic([], 0, 10, 10, 9, 7).accuracy == pytest.approx((0.584, 0.919), abs=0.001)


def test_the_command(tmp_path, capsys):
    lines = [json.dumps({"id": n, "link": f"l{n}", "text": text}) for n, text in enumerate(TEXTS)]
    (file := tmp_path / "all.jsonl").write_text("\ufeff" + "\r\n".join(lines) + "\n\n")
    assert main(["rank", str(file), "--like", "0", "l3", "--unlike", "1", "2"]) == 0
    printed = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert sorted(record["id"] for record in printed[:30]) == SHIPS
    assert printed[0]["score"] > 0 > printed[-1]["score"]
    for words, why in [("--like x", "id or link x"), ("--like 1 --unlike l1", "both")]:
        assert main(["rank", str(file), *words.split()]) == 1
        assert why in capsys.readouterr().err
    file.write_text(f"{lines[0]}\nid,text\n")
    assert main(["rank", str(file), "--like", "0"]) == 1
    assert "Line 2" in capsys.readouterr().err
