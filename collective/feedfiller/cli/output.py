"""What the commands print: UTF-8 whatever the locale, and nothing that steers a terminal."""

import json
import re
import sys
from dataclasses import fields
from datetime import datetime
from typing import Any

from collective.feedfiller.errors import Refusal
from collective.feedfiller.flaying.article import Article

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# Valid in JSON, but line ends to many readers of JSON lines.
_LINE_END = re.compile("[\u2028\u2029]")


def write(text: str) -> None:
    try:
        sys.stdout.buffer.write(f"{_CONTROL.sub('', text)}\n".encode(errors="replace"))
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Refusal(f"The output cannot be written: {error.strerror}.") from None


def complain(reason: str) -> None:
    print("feedfiller:", _CONTROL.sub("", " ".join(reason.split())), file=sys.stderr)


def json_line(record: dict[str, Any]) -> str:
    line = json.dumps(record, ensure_ascii=False, default=datetime.isoformat)
    return _LINE_END.sub(lambda found: f"\\u{ord(found[0]):x}", line)


def article_fields(article: Article) -> dict[str, Any]:
    names = [field.name for field in fields(article) if field.name != "notes"]
    return {name: getattr(article, name) for name in [*names, "author", "text"]}
