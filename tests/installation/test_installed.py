"""The package works from an environment alone, outside the checkout.

INSTALLED names that environment, as `make check-wheel` does. By default it is the tests' own.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import requests
from instance import ADMIN, Service, free_port
from publisher import story
from waiting import wait_until

ROOT = Path(__file__).parents[2]
BIN = Path(os.environ.get("INSTALLED", sys.prefix)).absolute() / "bin"


@pytest.fixture
def demo(tmp_path):
    """What `make start` runs. Gives the site's address."""
    script, port = shutil.copytree(ROOT / "demo", tmp_path / "demo") / "start.py", free_port()
    settings = {"PORT": str(port), "DATA": "var", "FEED": "", "ADMIN_PASSWORD": ADMIN[1]}
    server = Service(tmp_path, "demo", BIN / "python", script, **settings).start()
    try:
        wait_until(lambda: server.process.poll() or "Ctrl-C" in server.log.read_text(), 600)
        assert server.process.poll() is None, server.log.read_text()
        yield f"http://localhost:{port}/Plone"
    finally:
        server.kill()


def get(url, **options):
    response = requests.get(url, timeout=120, allow_redirects=False, **options)
    assert response.status_code == 200, url
    return response


@pytest.mark.skipif("INSTALLED" not in os.environ, reason="make check-wheel runs this.")
def test_every_file_travels():
    [installed] = BIN.parent.glob("lib/*/site-packages/collective")

    def files(folder):
        found = (path for path in folder.rglob("*.*") if path.suffix not in (".pyc", ".mo"))
        return {path.relative_to(folder) for path in found}

    assert files(installed) == files(ROOT / "collective")


def test_the_command_flays_a_page(tmp_path):
    (tmp_path / "piers.html").write_text(story(), "utf-8")
    printed = subprocess.check_output([BIN / "feedfiller", "flay", "piers.html"], cwd=tmp_path)
    article = json.loads(printed)
    assert (article["flayer"], article["author"]) == ("automatic", "Harbour Desk")
    assert "piers number 6" in article["text"]


def test_the_demo_site_fills_its_items(demo):
    def filled():
        found = get(f"{demo}/@search?fill_status=filled", headers={"Accept": "application/json"})
        return {item["title"]: item["@id"] for item in found.json()["items"]}

    wait_until(lambda: len(filled()) == 4, 300, pause=1)
    ferry = "The electric ferry makes her first crossing"
    assert ferry in get(f"{demo}/demo").text
    assert "300,000 litres of diesel" in get(filled()[ferry]).text
    assert "The Harbour Post" in get(f"{demo}/demo/@@feedfiller-export", auth=ADMIN).text
