"""Proposing a rule from stored pages: the automatic flayer's choice, put into selectors."""

from collections.abc import Iterator, Sequence
from itertools import islice
from urllib.parse import urlsplit

from lxml.html import HtmlElement

from collective.feedfiller.definitions import name_from
from collective.feedfiller.definitions.editing import with_values
from collective.feedfiller.errors import Refusal
from collective.feedfiller.flaying.page import Page
from collective.feedfiller.flaying.patterns import UrlPattern
from collective.feedfiller.flaying.rules.blocks import blocks
from collective.feedfiller.flaying.rules.body import body_parts, cut, stripped
from collective.feedfiller.flaying.rules.examples import Example, different_stories, repeated_texts
from collective.feedfiller.flaying.rules.format import Rule, read_rule
from collective.feedfiller.markup import HEADINGS
from collective.feedfiller.selectors import Document, selector
from collective.feedfiller.selectors.proposing import by_position, candidates, descriptions

# The body is the innermost box with this share of the article.
_MOST = 0.9
_OUTER_BOXES = 4
_CANDIDATES = 25
_MOST_STRIPS = 25
_OPENING_LENGTH = 80
# That one of these was unwanted says little about the next of its class.
_PROSE = {*HEADINGS, "a", "b", "blockquote", "cite", "em", "i", "li", "strong"}


def learn(pages: Sequence[Page]) -> str:
    """A rule for the host of the first page, as TOML."""
    host = host_pattern(pages[0].url)
    return with_values("", {"name": [name_from(host)], "url": [host], **learn_body(pages)})


def repaired(text: str, pages: Sequence[Page]) -> str:
    """The rule, mended for `pages`, on which it missed. It still serves the earlier layout."""
    rule, learned = read_rule(text), learn_body(pages)
    values = {key: [*getattr(rule, key), *new] for key, new in learned.items()}
    fatal = {one for page in pages for one in _fatal_strips(rule, learned["body"], page)}
    for key in ("strip", "strip_classes"):
        values[key] = [one for one in values.get(key, getattr(rule, key)) if one not in fatal]
    if any(body_parts(rule, Document(page.source)) for page in pages):
        values["body"] = [*learned["body"], *rule.body]  # The old selector would get in its way.
    return with_values(text, values | {"verify": []})


def _fatal_strips(rule: Rule, bodies: list[str], page: Page) -> Iterator[str]:
    """Those of the rule's strips that would take the whole of the new body."""
    document = Document(page.source)
    parts = body_parts(Rule(body=tuple(bodies)), document)
    for key in ("strip", "strip_classes"):
        for one in getattr(rule, key):
            gone = set(stripped(Rule(**{key: (one,)}), document.tree))  # type: ignore[arg-type]
            if parts and all(gone.intersection([part, *part.iterancestors()]) for part in parts):
                yield one


def host_pattern(url: str) -> str:
    host = urlsplit(url).hostname or ""
    return str(UrlPattern.parse(f"[{host}]" if ":" in host else host))


def learn_body(pages: Sequence[Page]) -> dict[str, list[str]]:
    """The values of `body`, `strip` and `strip_text`."""
    examples = different_stories(pages)
    repeated = repeated_texts(examples)
    for example in examples:
        example.weigh(repeated)
    examples = [example for example in examples if example.wanted[example.tree]]
    if not examples:
        raise Refusal("No article was found to learn from.")
    bodies = _bodies(examples)
    parts = {example: _first_match(bodies, example) for example in examples}
    strips = _strips(parts)
    pleas = dict.fromkeys(_pleas(Rule(body=tuple(bodies), strip=tuple(strips)), examples, repeated))
    values = {"body": bodies, "strip": strips, "strip_text": list(pleas)[:_MOST_STRIPS]}
    return {key: value for key, value in values.items() if value}


def _bodies(examples: list[Example]) -> list[str]:
    """One selector for all the pages if there is one, and otherwise one for each layout."""
    bodies: list[str] = []
    for example in examples:
        if _fit(_first_match(bodies, example), example) < 0.5:
            options = dict(_body_options(example))
            rest = [other for other in examples if not _first_match(bodies, other)] or [example]
            merits = {
                option: sum(_fit(_first_match([option], one), one) for one in {example, *rest})
                - cost
                for option, cost in options.items()
            }
            best = max(merits, key=merits.__getitem__)
            # Where an earlier selector matches the wrong thing, this one must go before it.
            bodies.insert(0 if _first_match(bodies, example) else len(bodies), best)
    return list(dict.fromkeys(bodies))


def _body_options(example: Example) -> Iterator[tuple[str, float]]:
    """Each with a small cost, which settles the choice between selectors that fit as well."""
    inner = example.container(_MOST)
    # Every page has a <body>, so a rule that took it could never be seen to break.
    outer = (box for box in inner.iterancestors() if box.tag not in ("body", "html"))
    boxes = [inner, *islice(outer, _OUTER_BOXES)]
    yield by_position(inner, example.tree), 0.3
    for box in reversed(boxes):
        own = len(descriptions(box))
        for rank, option in enumerate(islice(candidates(box, example.tree), _CANDIDATES)):
            yield option, 0.002 * rank + (0.02 if rank >= own else 0)


def _fit(parts: list[HtmlElement], example: Example) -> float:
    """Text that is missed weighs most, because text that is not wanted can still be stripped."""
    wanted, unwanted = example.totals(parts)
    whole = example.wanted[example.tree]
    strays = sum(not example.wanted[part] for part in parts)
    return wanted / whole - 0.15 * unwanted / (whole + unwanted) - 0.03 * bool(strays)


def _first_match(bodies: list[str], example: Example) -> list[HtmlElement]:
    return next(filter(None, (selector(body).select(example.tree) for body in bodies)), [])


def _strips(parts: dict[Example, list[HtmlElement]]) -> list[str]:
    strips: list[str] = []
    gone: set[HtmlElement] = set()
    harmless: dict[str, bool] = {}

    def is_harmless(option: str) -> bool:
        if option not in harmless:
            harmless[option] = not any(
                example.totals(selector(option).select(example.tree))[0] for example in parts
            )
        return harmless[option]

    for example, boxes in parts.items():
        waiting = [child for box in boxes for child in box]
        while waiting and len(strips) < _MOST_STRIPS:
            waiting.sort(key=example.unwanted.__getitem__)
            element = waiting.pop()
            if element in gone or not example.unwanted[element] or _is_picture(element):
                continue
            is_clutter = not example.wanted[element] and element.tag not in _PROSE
            options = descriptions(element) if is_clutter else []
            if strip := next(filter(is_harmless, (f"css:{one}" for one in options)), None):
                strips.append(strip)
                gone.update(*(selector(strip).select(other.tree) for other in parts))
            elif element.tag != "p" or is_clutter:
                waiting += element
    return strips


def _pleas(rule: Rule, examples: list[Example], repeated: set[str]) -> Iterator[str]:
    """The opening of each repeated paragraph that the rule leaves in. This uses up the trees."""
    for example in examples if repeated else []:
        body = cut(rule, Document("", tree=example.tree))
        for block in [] if body is None else blocks(body):
            if block.letters in repeated:
                yield block.text[:_OPENING_LENGTH].strip()


def _is_picture(element: HtmlElement) -> bool:
    """A picture and its caption belong to the article, whatever became of the caption's words."""
    if element.tag == "figcaption":
        return True
    return element.tag == "figure" and next(element.iter("img"), None) is not None
