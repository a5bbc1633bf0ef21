import pytest
from layouts import RULE
from plone.protect.authenticator import createToken

from collective.feedfiller import api as filler
from collective.feedfiller.definitionstore.store import DefinitionStore
from collective.feedfiller.siterules.rules import RULES
from collective.feedfiller.testing import rss


@pytest.fixture
def store(portal):
    return DefinitionStore(RULES)


@pytest.fixture
def save(store):
    def save(text=RULE):
        rule = RULES.read(text, "")
        store.save(rule, replaces=rule.name)
        return rule

    return save


@pytest.fixture
def publish(add_folder, publisher, work):
    """Puts pages in the feed, each under its subject, and gives their items once filled."""
    folder = add_folder(publisher.serve("/feed.xml", rss()))

    def publish(**pages):
        entries = [
            {"title": f"All about {subject}", "link": publisher.serve(f"/{subject}", html)}
            for subject, html in pages.items()
        ]
        publisher.serve("/feed.xml", rss(*entries))
        filler.update(folder)
        work()
        items = {item.link.rpartition("/")[2]: item for item in folder.objectValues()}
        return [items[subject] for subject in pages]

    return publish


@pytest.fixture
def act(portal, visit):
    """Posts a form as the manager's browser would."""

    def act(action, view="@@feedfiller-rules", on=portal, files=None, **fields):
        data = {"action": action, "_authenticator": createToken(), **fields}
        return visit(on, view, method="POST", data=data, files=files)

    return act
