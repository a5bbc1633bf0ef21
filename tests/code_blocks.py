"""The examples in the manual."""

import re
import textwrap
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def code_blocks(page):
    blocks = re.findall(r"code-block:: \w+\n\n((?: .*\n|\n)+)", (DOCS / page).read_text("utf-8"))
    return list(map(textwrap.dedent, blocks))
