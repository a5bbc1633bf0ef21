"""Runs the commands of docs/connectors.rst, and compares what they print."""

import os
import re
import runpy
import subprocess
import sys
import textwrap
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path

import pytest
from programs import program

DOCS = Path(__file__).parents[2] / "docs"
DOCUMENTED_HOST = "127.0.0.1:8970"
BLOCK = re.compile(r"code-block:: console\n\n((?:   .*\n)+)")
SESSIONS = list(map(textwrap.dedent, BLOCK.findall((DOCS / "connectors.rst").read_text("utf-8"))))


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


@pytest.mark.parametrize("session", SESSIONS, ids=lambda text: text.split("grab ")[1].split()[0])
def test_example(session, host, tmp_path):
    for path in (DOCS / "examples").glob("*.[tp]*"):
        (tmp_path / path.name).write_text(path.read_text().replace(DOCUMENTED_HOST, host))
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "FEEDFILLER_ALLOW_NETWORKS": host,
        "XDG_CONFIG_HOME": str(tmp_path),
    }
    for step in session.replace(DOCUMENTED_HOST, host).split("$ ")[1:]:
        command, _, expected = step.partition("\n")
        for name in {"jq", "tv_validate_file"} & set(command.split()):
            program(name)
        shell = ["bash", "-o", "pipefail", "-c", command]
        assert subprocess.check_output(shell, cwd=tmp_path, env=environment, text=True) == expected
