"""A PostgreSQL server for one test run."""

from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from demo.postgresql import running


@contextmanager
def server():
    # Not in pytest's folder, which only its owner may enter: under root the server is another user.
    with TemporaryDirectory() as folder, running(Path(folder), fsync="off") as started:
        yield started


def new_database(server, name, template="template1"):
    """Replaces the database of this name, and gives its DSN."""
    with psycopg.connect(server.dsn(), autocommit=True) as connection:
        connection.execute(f"drop database if exists {name} with (force)")
        connection.execute(f"create database {name} template {template}")
    return server.dsn(name)
