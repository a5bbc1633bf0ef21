import os
import shutil
import threading
import time
from collections import Counter
from contextlib import ExitStack

import pytest
from instance import BIN, Service, file_storage, free_port, make_sites
from mailserver import MailServer

from collective.feedfiller.testing import Publisher, rss, story


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    folder = tmp_path_factory.mktemp("empty")
    (folder / "database").mkdir()
    make_sites(folder / "home", file_storage(folder / "database"))
    return folder / "database"


@pytest.fixture
def database(empty_database, tmp_path):
    """The folder of a Data.fs with two sites, Plone and Other."""
    return shutil.copytree(empty_database, tmp_path / "database")


@pytest.fixture
def start():
    """Starts a service, and kills it when the test ends."""
    with ExitStack() as stack:

        def run(service):
            stack.callback(service.kill)
            return service.start()

        yield run


@pytest.fixture
def shared(request, start):
    """A database server with the two sites. `storage` is what its clients are configured with.

    With DATABASE=postgresql it is PostgreSQL, and the clients use RelStorage.
    """
    if os.environ.get("DATABASE") == "postgresql":
        return request.getfixturevalue("relstorage")
    database, port = request.getfixturevalue("database"), free_port()
    options = f"address 127.0.0.1:{port}\ntransaction-timeout 20"
    (database / "zeo.conf").write_text(f"<zeo>\n{options}\n</zeo>\n{file_storage(database)}\n")
    server = Service(database, "zeo", BIN / "runzeo", "-C", "zeo.conf", port=port)
    blobs = f"blob-dir {database}/blobs\nshared-blob-dir true"
    server.storage = f"<zeoclient>\nserver 127.0.0.1:{port}\n{blobs}\n</zeoclient>"
    return start(server).ready()


@pytest.fixture
def relstorage(tmp_path):
    from postgresql_server import RelStorageServer

    with RelStorageServer(tmp_path / "blobs") as server:
        make_sites(tmp_path / "home", server.storage)
        yield server


class Stand:
    """Ten publishers. It notes the most requests that one of them had at once."""

    def __init__(self, publishers):
        self.publishers = publishers
        self.allowed = ",".join(publisher.host for publisher in publishers)
        self.delay, self.most_at_once = 0.05, 0
        self._busy, self._counting = Counter(), threading.Lock()

    def feeds(self, stories, name="feed"):
        feeds = []
        for number, publisher in enumerate(self.publishers):
            page = publisher.serve("/story", self._answer)
            subjects = [f"{name}{n}" for n in range(number, stories, len(self.publishers))]
            entries = ({"title": subject, "link": f"{page}?on={subject}"} for subject in subjects)
            feeds.append(publisher.serve(f"/{name}", rss(*entries)))
        return feeds

    def _answer(self, handler):
        with self._counting:
            self._busy[handler.server] += 1
            self.most_at_once = max(self.most_at_once, self._busy[handler.server])
        time.sleep(self.delay)
        with self._counting:
            self._busy[handler.server] -= 1
        handler.answer(story(handler.path.partition("=")[2]))


@pytest.fixture
def stand(monkeypatch):
    with ExitStack() as stack:
        stand = Stand([stack.enter_context(Publisher()) for _ in range(10)])
        monkeypatch.setenv("FEEDFILLER_ALLOW_NETWORKS", stand.allowed)
        yield stand


@pytest.fixture
def mail_server():
    with MailServer() as server:
        yield server
