import pytest
from plone import api

from collective.feedfiller import api as filler
from collective.feedfiller.testing import rss, story


@pytest.fixture
def with_enclosures(add_folder, publisher, work):
    def make(*urls):
        tags = "".join(f'<enclosure url="{url}" type="audio/mpeg"/>' for url in urls)
        entry = f"<title>Piers</title><link>{publisher.serve('/piers', story())}</link>{tags}"
        folder = add_folder(publisher.serve("/feed", rss(entry)))
        api.content.transition(folder, "publish")
        work()
        return folder.objectValues()[0]

    return make


def test_enclosures_are_saved_once_and_one_past_the_limit_stays_a_link(
    with_enclosures, publisher, visit, work
):
    item = with_enclosures(
        publisher.serve("/long.mp3", bytes(11 * 2**20), content_type="audio/mpeg"),
        publisher.serve("/The%20horn.mp3", b"toot", content_type="audio/mpeg"),
    )
    visit(item, "refill_feed_items?source=network")
    work()
    [file] = item.objectValues()
    assert (file.title, file.file.data, file.content_type()) == (
        "The horn.mp3",
        b"toot",
        "audio/mpeg",
    )
    page = visit(item).text
    assert f'href="{file.absolute_url()}/@@download/file"' in page
    assert f'href="{publisher.url("/long.mp3")}"' in page
    assert "size limit of 10 MB" in page


@pytest.mark.parametrize("chain", [(), ("one_state_workflow",)])
def test_an_enclosure_is_seen_by_those_who_see_its_item(
    portal, with_enclosures, publisher, visit, chain
):
    portal.portal_workflow.setChainForPortalTypes(["File"], chain)
    item = with_enclosures(publisher.serve("/horn.mp3", b"toot", content_type="audio/mpeg"))
    [file] = item.objectValues()
    assert visit(file, "@@download", role="Anonymous").status_code == 302
    assert "horn" not in visit(portal, "@search", role="Anonymous", rest=True).text
    api.content.transition(item, "publish")
    assert visit(file, "@@download", role="Anonymous").content == b"toot"


@pytest.mark.parametrize(
    ("name", "content_type"),
    [("a.html", "text/html"), ("a.html", "application/octet-stream"), ("a.svg", "image/svg+xml")],
)
def test_an_enclosure_is_never_a_page_of_the_site(
    with_enclosures, publisher, visit, name, content_type
):
    url = publisher.serve(f"/{name}", "<script>go()</script>", content_type=content_type)
    [file] = with_enclosures(url).objectValues()
    for view in ("", "@@download", "@@display-file/file"):
        assert visit(file, view).headers["Content-Type"] == "application/octet-stream"


def test_a_file_whose_address_is_signed_anew_is_saved_once(with_enclosures, publisher, work):
    horn = publisher.serve("/horn.mp3", b"toot", content_type="audio/mpeg")
    item = with_enclosures(f"{horn}?signature=1")
    entry = f'<title>Corrected</title><link>{item.link}</link><enclosure url="{horn}?signature=2"/>'
    publisher.serve("/feed", rss(entry))
    filler.update(item.aq_parent)
    work()
    assert (item.title, len(item)) == ("Corrected", 1)
