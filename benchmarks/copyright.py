"""Precision and recall of the copyright notice on 100 model-labelled corpus pages.

    python benchmarks/copyright.py CORPUS_FOLDER

A label is the years and the holder that the page's own notice names, or "" if it has none.
"""

import argparse
import json
import random
import re
from collections import Counter
from pathlib import Path

from corpus import Case, load, words

from collective.feedfiller import flay

LABELS = Path(__file__).with_name("copyright-labels.json")
_FORMULAS = re.compile(r"(?i)copyright|\(c\)|all rights reserved|alle rechte vorbehalten")


def draw(folder: Path) -> dict[str, Case]:
    """The labelled pages: a seeded draw from the hosts of folds 3 and 4."""
    pool = {f"{case.set_name}:{case.truth['file']}": case for case in load(folder) if case.fold > 2}
    return {name: pool[name] for name in sorted(random.Random(3).sample(sorted(pool), 100))}


def is_right(found: str, label: str) -> bool:
    """As for titles and authors, a word F1 of 0.8. The legal formulas count on neither side."""
    ours, theirs = (Counter(words(_FORMULAS.sub(" ", text))) for text in (found, label))
    return bool(label) and 2 * (ours & theirs).total() >= 0.8 * (ours.total() + theirs.total())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    labels = json.loads(LABELS.read_text("utf-8"))
    given = right = 0
    for name, case in draw(parser.parse_args().corpus).items():
        url, content_type = case.truth["url"], case.truth["content_type"]
        found = flay(case.content, url, content_type=content_type).copyright
        given += bool(found)
        if is_right(found, labels[name]):
            right += 1
        elif found or labels[name]:
            print(f"{name}: found {found!r}, expected {labels[name]!r}")
    wanted = sum(map(bool, labels.values()))
    print(f"precision {right / given:.3f} ({right} of {given})")
    print(f"recall    {right / wanted:.3f} ({right} of {wanted})")


if __name__ == "__main__":
    main()
