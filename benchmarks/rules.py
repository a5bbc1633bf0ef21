"""Site rules on the page corpus: their quality, and their speed beside what it is held against.

Exits with 1 if a figure misses its target.
"""

import argparse
import re
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations
from pathlib import Path
from statistics import fmean, median
from timeit import timeit
from typing import Any
from unittest.mock import patch

import extraction
import requests
from corpus import SHINGLE, Case, judge, load
from newsstand import newsstand
from reading import ADMIN, running

from collective.feedfiller.definitions import Definition
from collective.feedfiller.definitions.archives import files_at
from collective.feedfiller.flaying.article import Article
from collective.feedfiller.flaying.chain import Chain
from collective.feedfiller.flaying.cleanup import clean_body
from collective.feedfiller.flaying.page import Page
from collective.feedfiller.flaying.registry import FlayerRegistry, Rank, registry
from collective.feedfiller.flaying.rules.format import define_rule
from collective.feedfiller.flaying.rules.learning import host_pattern, learn
from collective.feedfiller.flaying.rules.loading import collect_rules, register, rules_at
from collective.feedfiller.flaying.rules.samples import flayed_by

# A line of the report, and whether it meets its target.
Finding = tuple[str, bool]
_ID_OR_CLASS = re.compile(rb"""^strip_id_or_class:[ '"]*([^'"\r\n]+?)[ '"\r]*$""", re.MULTILINE)
_AS_SUBSTRING = rb"strip: //*[contains(@class, '\1') or contains(@id, '\1')]"


def page_of(case: Case) -> Page:
    return Page(case.content, case.truth["url"], case.truth["content_type"])


def with_rules(definitions: Any) -> FlayerRegistry:
    register(flayers := registry.copy(), definitions, Rank.LOCAL_RULE)
    return flayers


def flayed(flayers: FlayerRegistry, case: Case) -> Article:
    return Chain(flayers.chain(case.truth["url"]), page_of(case)).article()


def marks(case: Case, article: Article) -> dict[str, float]:
    found = {"html": article.body, "title": article.title, "author": article.author}
    return judge(case, found | {"date": article.published})


class Benchmark:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.corpus, self.port = arguments.corpus, arguments.port
        self.cases = list(load(self.corpus))
        self.articles = [case for case in self.cases if case.set_name == "articles"]
        self.models = arguments.models and extraction.fold_models(self.cases, arguments.models)

    def each(self, cases: list[Case]) -> Iterator[Case]:
        """While a case is out, the automatic flayer has the model that has not seen its host."""
        for case in cases:
            if not self.models:
                yield case
                continue
            loader = "collective.feedfiller.flaying.automatic.extraction.shipped_model"
            with patch(loader, return_value=self.models[case.fold]):
                yield case

    def bbc(self) -> Iterator[Finding]:
        flayers = with_rules(rules_at(Path(__file__).parent / "bbc"))
        for case in self.cases:
            if host_pattern(case.truth["url"]) == "bbc.com" and case.set_name != "web":
                article = flayed(flayers, case)
                mark = marks(case, article)["body"]
                is_good = mark >= 0.9 and article.flayer.startswith("rule:")
                yield f"{case.truth['url']}: {mark:.3f} by {article.flayer}", is_good

    def fivefilters(self) -> Iterator[Finding]:
        files = files_at(self.corpus / "fivefilters.tar.xz")
        collection = collect_rules(files)
        count, rules = collection.file_count, collection.definitions.values()
        yield f"{count:,} files give {len(rules):,} rules", not collection.mistakes
        flayers = with_rules(rules)
        covered = [c for c in self.cases if flayers.lookup(c.truth["url"]).name != "automatic"]
        off, on = self._means(registry, covered), self._means(flayers, covered)
        for name in [*SHINGLE, "body", "title", "author", "date"]:
            line = f"{name}: {off[name]:.4f} off, {on[name]:.4f} on"
            yield f"{len(covered)} covered pages, {line}", on[name] >= off[name]
        substrings = {name: _ID_OR_CLASS.sub(_AS_SUBSTRING, text) for name, text in files.items()}
        by_part = self._means(with_rules(collect_rules(substrings).definitions.values()), covered)
        line = f"strip_id_or_class: {on['body']:.4f} as a word, {by_part['body']:.4f} as a part"
        yield line, round(on["body"], 4) >= round(by_part["body"], 4)
        unverified = (
            rule._replace(text=rule.text.replace('verify = "text"', "")) for rule in rules
        )
        yield f"without verify: {self._means(with_rules(unverified), covered)['body']:.4f}", True

    def learning(self) -> Iterator[Finding]:
        hosts = defaultdict(list)
        for case in self.articles:
            hosts[host_pattern(case.truth["url"])].append(case)
        worst = []
        for pair in (cases for cases in hosts.values() if len(cases) == 2):
            rules = {case.truth["file"]: learn([page_of(case)]) for case in self.each(pair)}
            found = (
                (other, flayed_by(define_rule(rules[one.truth["file"]]), page_of(other)))
                for one, other in permutations(pair)
            )
            worst.append(min(marks(case, article)["body"] for case, article in found))
        good = sum(mark >= 0.9 for mark in worst)
        line = f"{good} of {len(worst)} hosts have F1 of 0.9 or more in both directions"
        yield line, good >= 0.8 * len(worst)

    def lookup(self) -> Iterator[Finding]:
        def lookups(count: int) -> Callable[[], object]:
            hosts = [f"site{number}.example" for number in range(count)]
            flayers = with_rules(Definition(host, "", (f"{host}/news",)) for host in hosts)
            urls = [f"https://www.{hosts[n * 7919 % count]}/news/{n}" for n in range(2000)]
            return lambda: list(map(flayers.lookup, urls))

        few, many = _in_turns([lookups(20), lookups(20_000)], rounds=15)
        yield (
            f"{many / 2e-3:.1f} µs among 20,000, {many / few:.2f}x that among 20",
            many <= 1.5 * few,
        )

    def speed(self) -> Iterator[Finding]:
        times = []
        cases = [case for case in self.cases if case.set_name in ("articles", "news")]
        for case in cases:
            flayers = with_rules([define_rule(learn([page_of(case)]))])
            jobs = [partial(job, flayers, case) for job in (flayed, _body_alone)]
            times.append(_in_turns([*jobs, partial(extraction.trafilatura, case)], rounds=3))
        whole, body, theirs = map(fmean, zip(*times, strict=True))
        for what, ours in (("with all metadata", whole), ("the body alone", body)):
            line = f"{what}: {1000 * ours:.1f} ms a page, {theirs / ours:.1f}x trafilatura's speed"
            yield line, theirs >= 6 * ours

    def preview(self) -> Iterator[Finding]:
        archive, count = self.corpus / "articles.tar.xz", 20
        with (
            tempfile.TemporaryDirectory() as data,
            newsstand(archive, 1, count, self.port + 1) as feeds,
            running(Path(data), self.port, feeds[0]) as site,
        ):
            while not site.is_done(count):
                time.sleep(1)
            search = site.get(
                "@search?portal_type=FeedFeederItem", headers={"Accept": "application/json"}
            )
            times = [_preview_times(item["@id"], site) for item in search.json()["items"]]
        ours, plain = (median(column) for column in zip(*times, strict=True))
        slowest = max(preview for preview, _ in times)
        line = (
            f"{1000 * ours:.0f} ms, at worst {1000 * slowest:.0f}; the home page {1000 * plain:.0f}"
        )
        yield line, slowest <= 2 * plain

    def _means(self, flayers: FlayerRegistry, cases: list[Case]) -> dict[str, float]:
        columns = defaultdict(list)
        for case in self.each(cases):
            given = marks(case, flayed(flayers, case))
            for name, mark in {**given, case.set_name: given["body"]}.items():
                columns[name].append(mark)
        return {name: fmean(column) for name, column in columns.items()}


def _body_alone(flayers: FlayerRegistry, case: Case) -> str:
    page = page_of(case)
    return clean_body(flayers.lookup(page.url).body(page), page, "")


def _in_turns(jobs: list[Any], rounds: int, timer: Any = time.process_time) -> list[float]:
    """For each job, its shortest time."""
    turns = [[timeit(job, timer=timer, number=1) for job in jobs] for _ in range(rounds)]
    return [min(times) for times in zip(*turns, strict=True)]


def _preview_times(item_url: str, site: Any) -> list[float]:
    """By the clock, since a preview is made in two processes."""
    editor = f"{item_url}/@@feedfiller-teach"
    token = re.findall(r'data-token="(\w+)"', requests.get(editor, auth=ADMIN).text)[0]

    def post(**fields: str) -> Any:
        return requests.post(editor, fields | {"_authenticator": token}, auth=ADMIN).json()

    text = post(action="open")["text"]
    jobs = [lambda: post(action="preview", text=text)["article"], lambda: site.get("")]
    return _in_turns(jobs, rounds=5, timer=time.perf_counter)


def main() -> int:
    parts = ["bbc", "fivefilters", "learning", "lookup", "speed", "preview"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with the corpus's archives")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument(
        "--models", type=Path, help="as for extraction.py; default: the shipped one"
    )
    parser.add_argument("--port", type=int, default=8155)
    arguments = parser.parse_args()
    benchmark, missed = Benchmark(arguments), False
    for part in arguments.only:
        for line, is_met in getattr(benchmark, part)():
            print(f"{part:12} {line}{'' if is_met else '  MISSED'}", flush=True)
            missed |= not is_met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
