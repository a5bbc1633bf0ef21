"""Runs the commands of docs/connectors.rst and docs/command-line.rst."""

import os
import runpy
import subprocess
import sys
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path

import pytest
from code_blocks import DOCS, code_blocks
from programs import program

from collective.feedfiller.testing import rss, story

DOCUMENTED_HOST = "127.0.0.1:8970"
SESSIONS = [f"{text.strip()}\n" for text in code_blocks("connectors.rst") if text.startswith("$")]
COMMANDS = list(filter(None, "".join(code_blocks("command-line.rst")).splitlines()))


@pytest.fixture(scope="module")
def host():
    handler = runpy.run_path(str(DOCS / "examples" / "publishers.py"))["Handler"]
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_each_example_is_run():
    names = {path.stem for path in (DOCS / "examples").glob("*.toml")} | {"courts"}
    assert len(names) > 4 and all(f"grab {name}" in "".join(SESSIONS) for name in names)


@pytest.fixture
def shell(host, publisher, tmp_path):
    for path in (DOCS / "examples").glob("*.[tp]*"):
        (tmp_path / path.name).write_text(path.read_text().replace(DOCUMENTED_HOST, host))
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "FEEDFILLER_ALLOW_NETWORKS": f"{host} {os.environ['FEEDFILLER_ALLOW_NETWORKS']}",
        "XDG_CONFIG_HOME": str(tmp_path),
    }
    return lambda command: subprocess.check_output(
        [program("bash"), "-o", "pipefail", "-c", command], cwd=tmp_path, env=environment, text=True
    )


@pytest.mark.parametrize("session", SESSIONS, ids=lambda text: text.split("grab ")[1].split()[0])
def test_example(session, host, shell):
    for step in session.replace(DOCUMENTED_HOST, host).split("$ ")[1:]:
        command, _, expected = step.partition("\n")
        for name in {"jq", "tv_validate_file"} & set(command.split()):
            program(name)
        assert shell(command) == expected


@pytest.mark.parametrize("command", COMMANDS)
def test_command(command, publisher, shell, tmp_path):
    link = publisher.serve("/news/piers", story())
    feed = rss({"title": "The piers", "link": link})
    publisher.serve("/feed", feed)
    publisher.serve("/sitemap.xml", f"<urlset><url><loc>{link}</loc></url></urlset>")
    (tmp_path / "saved-pages").mkdir()
    files = {"feed.xml": feed, "piers.html": story(), "saved-pages/piers.html": story()}
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    printed = shell(command.replace("https://post.example", publisher.url("")))
    if " > " in command or "--output" in command:
        printed = (tmp_path / command.split()[-1]).read_text("utf-8")
    assert ("<programme" if "xmltv" in command else "piers") in printed
