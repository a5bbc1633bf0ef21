"""Formulas and code, which pages leave to their scripts and style sheets to show."""

from lxml.html import HtmlElement

from collective.feedfiller.flaying.regexes import pattern
from collective.feedfiller.markup import erase

_LINE_NUMBER = r"line-?n(?:o|um)|\blnt?\b"


def show_formulas(root: HtmlElement) -> None:
    """MathJax keeps each formula's TeX in a script."""
    for script in list(root.iter("script")):
        if (kind := script.get("type", "")).startswith("math/tex"):
            script.tag = "pre" if "display" in kind else "code"


def drop_line_numbers(root: HtmlElement) -> None:
    """They would run into the code, or stand in a column that no longer lines up with it."""
    for row in list(root.iter("tr")):
        if len(row) == 2 and _is_gutter(*row):
            erase(row[0])
    for span in [span for code in _outermost_code(root) for span in code.iter("span")]:
        if pattern(_LINE_NUMBER).search(span.get("class", "")) and _is_number(span):
            erase(span)


def _is_gutter(cell: HtmlElement, beside: HtmlElement) -> bool:
    """Whether `cell` counts the lines of the code beside it."""
    if beside.find("pre") is None and beside.find("*/pre") is None:
        return False
    numbers = " ".join(cell.itertext()).split()
    lines = beside.text_content().strip().count("\n") + len(beside.findall(".//br")) + 1
    is_counting = numbers == [str(number + 1) for number in range(len(numbers))]
    return is_counting and len(numbers) > 1 and lines - 1 <= len(numbers) <= lines


def _outermost_code(root: HtmlElement) -> list[HtmlElement]:
    return [code for code in root.iter("pre") if next(code.iterancestors("pre"), None) is None]


def _is_number(span: HtmlElement) -> bool:
    return not len(span) and (span.text or "").strip().isdecimal()
