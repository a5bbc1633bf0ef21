"""A PostgreSQL server of its own on loopback, for `make start`, the tests and the benchmarks."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple


class Server(NamedTuple):
    pid: int
    port: int
    password: str

    def dsn(self, database: str = "postgres") -> str:
        login = f"user=postgres password={self.password}"
        return f"host=127.0.0.1 port={self.port} dbname={database} {login}"


def programs() -> Path | None:
    """Return the folder of the server's programs. Debian keeps them off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return Path(found).resolve().parent if found else None


@contextmanager
def running(folder: Path, **settings: str) -> Iterator[Server]:
    """Run the server whose data and log are in `folder`. It is made at the first time."""
    if (binaries := programs()) is None:
        raise OSError("PostgreSQL is not installed. On Debian: apt install postgresql")
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    secret, log = folder / "password", folder / "log"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not secret.exists():
        secret.write_text(secrets.token_hex(16))
    if user:
        shutil.chown(folder, user)
        shutil.chown(secret, user)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = int(settings.setdefault("port", str(free.getsockname()[1])))
    settings |= {"listen_addresses": "127.0.0.1", "unix_socket_directories": ""}
    with log.open("w") as output:
        # In a session of its own, so that Ctrl-C stops Zope first.
        how: dict[str, Any] = {"user": user, "cwd": "/", "start_new_session": True}
        how |= {"stdout": output, "stderr": output}
        if not (folder / "data/PG_VERSION").exists():
            login = ["--username=postgres", f"--pwfile={secret}", "--auth=scram-sha-256"]
            locale = ["--encoding=UTF8", "--lc-collate=C", "--lc-ctype=C.UTF-8"]
            if subprocess.call([binaries / "initdb", folder / "data", *login, *locale], **how):
                hint = f"It runs as {user}, who must be able to reach {folder}.\n" if user else ""
                raise OSError(f"{hint}{log.read_text()}")
        options = [f"--{name}={value}" for name, value in settings.items()]
        server = subprocess.Popen([binaries / "postgres", "-D", folder / "data", *options], **how)
    try:
        is_ready = [binaries / "pg_isready", "--quiet", "--host=127.0.0.1", f"--port={port}"]
        while subprocess.call([*is_ready, "--username=postgres"]):
            if server.poll() is not None:
                raise OSError(log.read_text())
            time.sleep(0.2)
        yield Server(server.pid, port, secret.read_text())
    finally:
        server.send_signal(signal.SIGINT)
        server.wait()
