import asyncio
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest
import transaction
import ZODB

from collective.feedfiller.worker import traffic


def test_the_writer_waits_for_a_save_and_for_its_retry():
    save = SimpleNamespace(request={"REQUEST_METHOD": "POST"})
    traffic.request_started(save)
    writer = threading.Thread(target=traffic.give_way)
    writer.start()
    traffic.request_ended(SimpleNamespace(retry=True))
    traffic.request_started(save)
    writer.join(0.2)
    assert writer.is_alive()
    traffic.request_ended(SimpleNamespace(retry=False))
    writer.join(10)
    assert not writer.is_alive()


@pytest.mark.parametrize(("method", "waits"), [("GET", True), ("POST", False)])
def test_a_commit_pauses_for_a_reader_but_never_for_one_who_needs_its_lock(
    method, waits, monkeypatch
):
    monkeypatch.setattr(traffic, "READING_SECONDS", 60)
    database = ZODB.DB(None)

    def commit():
        connection = database.open()
        connection.root.written = True
        with (
            closing(asyncio.new_event_loop()) as loop,
            traffic.pausing_for_readers(connection, loop),
        ):
            transaction.commit()

    before = database.lastTransaction()
    traffic.request_started(SimpleNamespace(request={"REQUEST_METHOD": method}))
    (writer := threading.Thread(target=commit)).start()
    writer.join(0.2 if waits else 10)
    assert (database.lastTransaction() == before) is waits
    traffic.request_ended(SimpleNamespace(retry=False))
    writer.join(10)
    assert database.lastTransaction() != before


def test_the_writer_leaves_time_to_send_the_response(monkeypatch):
    monkeypatch.setattr(traffic, "SENDING_SECONDS", 2)
    traffic.request_started(SimpleNamespace(request={"REQUEST_METHOD": "POST"}))
    (writer := threading.Thread(target=traffic.give_way)).start()
    writer.join(0.2)
    traffic.request_ended(SimpleNamespace(retry=False))
    writer.join(0.2)
    assert writer.is_alive()
    writer.join()
