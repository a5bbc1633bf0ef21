import pytest

from collective.feedfiller.connecting.connectors import CONNECTORS
from collective.feedfiller.definitionstore.store import DefinitionStore


@pytest.fixture
def save(portal, publisher):
    """Saves a connector for the publisher's /list, and gives its line for a folder."""

    def save(more="", name="post", items="css:li", path="/list"):
        text = f'name = "{name}"\nurl = "{publisher.url(path)}"\nitems = "{items}"\n'
        text += f'[fields]\nlink = "css:a"\ntitle = "css:a"\n{more}'
        DefinitionStore(CONNECTORS).save(CONNECTORS.read(text, ""), replaces=name)
        return f"connector:{name}"

    return save


@pytest.fixture
def listing(publisher):
    def publish(*names, path="/list"):
        rows = (f'<li><a href="/{name}">{name}</a> <b>No. {len(name)}</b>' for name in names)
        return publisher.serve(path, f"<ul>{''.join(rows)}</ul>")

    return publish
