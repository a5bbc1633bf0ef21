"""The corpus pages that are taken for walls. Nearly all are articles, so few should be listed.

python benchmarks/walls.py CORPUS_FOLDER
"""

import argparse
from pathlib import Path

from corpus import load

from collective.feedfiller import flay
from collective.feedfiller.flaying.page import Page
from collective.feedfiller.flaying.walls import judge


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    verdicts = []
    for case in load(parser.parse_args().folder):
        url, label = case.truth["url"], case.truth["content_type"]
        text = flay(case.content, url, content_type=label).text
        verdicts.append(wall := judge(Page(case.content, url, label), text).wall)
        if wall:
            print(f"{url}\n  {wall}\n  Its {len(text)} characters end: {text[-150:]!r}")
    print(f"{sum(map(bool, verdicts))} of {len(verdicts)} pages")


if __name__ == "__main__":
    main()
