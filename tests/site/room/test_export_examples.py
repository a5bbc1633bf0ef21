"""Runs the examples of docs/export.rst."""

import os
import re
import subprocess
import textwrap
from pathlib import Path

import pytest
import transaction
from instance import BIN
from plone.app.testing import SITE_OWNER_NAME, SITE_OWNER_PASSWORD
from programs import program

PAGE = (Path(__file__).parents[3] / "docs/export.rst").read_text("utf-8")
EXAMPLES = re.findall(r"code-block:: \w+\n\n((?:    .*\n|\n)+)", PAGE)


@pytest.fixture
def run(portal, room, publisher, tmp_path, monkeypatch):
    """Runs the command that makes a file, and then the Python that reads it."""

    def both(file):
        command, code = (textwrap.dedent(example) for example in EXAMPLES if file in example)
        for documented, real in {
            "USER": f"{SITE_OWNER_NAME}:{SITE_OWNER_PASSWORD}",
            "https://site.example": portal.absolute_url(),
            "https://post.example/feed": publisher.url("/feed.xml"),
        }.items():
            command = command.replace(documented, real)
        subprocess.run(command, shell=True, check=True)
        exec(code, names := {})
        return names

    program("curl")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(BIN), prepend=os.pathsep)
    transaction.commit()
    return both


def test_a_sites_json_lines_in_pandas(run):
    assert list(run("harbour.jsonl")["stories"].title) == ["Piers"]


def test_a_sites_csv_in_pandas(run):
    items = run("news.csv")["items"]
    assert list(items.title) == ["Piers", "Copy", "Seals", "Tides", "Gone"]
    assert "piers number 6" in items.text.iloc[0]


def test_a_grabbed_feed_in_pandas(run):
    assert list(run("post.jsonl")["items"].published.dt.day) == [20, 19, 18, 17, 16]
