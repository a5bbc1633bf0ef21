import pytest
from zope.annotation.interfaces import IAnnotations
from zope.interface import implementer

from collective.feedfiller.content import edits


@implementer(IAnnotations)
class Item(dict):
    pass


def counts_as_an_edit(written, saved):
    edits.write(item := Item(), text=edits.safe_html(written))
    item.text = edits.safe_html(saved)
    return bool(edits.edited(item, "text"))


@pytest.mark.parametrize(
    ("written", "saved"),
    [
        ("<ul><li>Piers</li></ul>", "<ul>\n<li>Piers</li>\n</ul>"),
        ("<h2> Piers </h2><hr><table>", "<h2>Piers</h2>\n<hr>\n<table>"),
        ('<figure> <img alt="A pier&nbsp;" src="a">', '<figure><img src="a" alt="A pier">'),
        ('<img src="a"><figcaption>A pier</figcaption>', '<p><img src="a">A pier</p>'),
        ("<p>\ufeffPiers<strong></strong></p>", "<p>Piers</p>"),
    ],
)
def test_what_the_visual_editor_does_by_itself_is_no_edit(written, saved):
    assert not counts_as_an_edit(written, saved)


@pytest.mark.parametrize(
    "saved", ["<h2>Two piers</h2>", "<p>Twopiers</p>", "<p><em>Two</em> piers</p>", "<li>Two piers"]
)
def test_a_small_change_is_an_edit(saved):
    assert counts_as_an_edit("<p>Two piers</p>", saved)
