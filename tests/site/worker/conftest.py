import threading

import pytest

from collective.feedfiller.testing import story


@pytest.fixture
def held_page(publisher):
    """Has a page keep its request waiting. Gives events for "it is asked" and "let it go"."""
    asked, go = threading.Event(), threading.Event()

    def hold(subject):
        def answer(handler):
            asked.set()
            go.wait(60)
            handler.answer(story(subject))

        publisher.serve(f"/{subject}", answer)
        return asked, go

    yield hold
    go.set()
