import threading
from types import SimpleNamespace

from collective.feedfiller.filling import traffic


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
