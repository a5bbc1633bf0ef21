"""HTML as plain text."""

import re
from html import unescape

# The sanitizer writes every attribute in double quotes, and no other "<" than a tag's.
_TAG = re.compile(r'<(/?)([a-z0-9]+)(?:"[^"]*"|[^">])*>')
_PRE = re.compile(r"(<pre\b.*?</pre>)", re.DOTALL)
_READINGS = re.compile(r"<(r[tp])\b[^<]*</\1>")
_SPACES = re.compile(r"[ \t\r\n\f]+")
_SPACE_RUNS = re.compile("  +")
_GAPS = re.compile(r" ?\n[ \n]*")
_BLOCKS = (
    "address blockquote br caption dd details div dl dt figcaption figure h1 h2 h3 h4 h5 h6 hr "
    "li ol p section summary table tr ul"
)
_BREAKS = dict.fromkeys(_BLOCKS.split(), "\n") | {"td": " ", "th": " "}


def plain_text(safe_html: str) -> str:
    """The words of sanitized HTML: a line for each block, and code with its spaces.

    Ruby's readings are left out, because they would cut in two the words that people search for.
    """
    parts = []
    for number, part in enumerate(_PRE.split(_READINGS.sub("", safe_html))):
        if number % 2:
            parts.append(_without_tags(part).strip("\n"))
        else:
            flowing = _SPACES.sub(" ", part)
            parts.append(_GAPS.sub("\n", _SPACE_RUNS.sub(" ", _without_tags(flowing))).strip())
    return unescape("\n".join(filter(None, parts)))


def _without_tags(html: str) -> str:
    return _TAG.sub(lambda tag: _BREAKS.get(tag[2], ""), html)
