import pytest
import requests
import transaction
from plone import api
from plone.app.testing import SITE_OWNER_NAME, SITE_OWNER_PASSWORD

BROWSER = {"User-Agent": "Mozilla/5.0", "Accept": "text/html,*/*"}


@pytest.fixture
def addresses(portal, item):
    """Those that scripts and feed readers call. The folder is private."""
    folder = item.aq_parent
    views = {
        portal: ["feed-mega-update", "feed-mega-cleanup?days=9000", "@@feedfiller-retry"],
        folder: [
            *("update_feed_items", "refill_feed_items", "@@feedfiller-cancel", "@@export-opml"),
            *("@@feedfiller-export?format=jsonl", "atom.xml", "rss.xml", "RSS"),
        ],
        item: ["@@raw-page", "refill_feed_items"],
    }
    transaction.commit()
    return [f"{place.absolute_url()}/{view}" for place in views for view in views[place]]


def ask(url, **how):
    return requests.get(url, allow_redirects=False, timeout=60, **how)


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"auth": (SITE_OWNER_NAME, "wrong")},
        {"auth": ("nobody", "wrong"), "headers": {"User-Agent": "Mozilla/5.0"}},
    ],
)
def test_a_script_without_the_right_password_gets_401(addresses, how):
    for url in addresses:
        response = ask(url, **how)
        assert response.status_code == 401, url
        assert response.headers["WWW-Authenticate"].startswith("Basic realm=")
        assert "Location" not in response.headers
        assert "name and password" in response.text


def test_the_right_password_gets_in_and_a_browser_gets_the_login_form(addresses):
    for url in addresses:
        assert ask(url, auth=(SITE_OWNER_NAME, SITE_OWNER_PASSWORD)).status_code == 200, url
        assert "require_login" in ask(url, headers=BROWSER).headers["Location"], url


def test_a_missing_permission_gets_401(item, visit):
    api.content.transition(item.aq_parent, "publish")
    assert (
        visit(item.aq_parent, "@@feedfiller-export?format=warc", role="Member").status_code == 401
    )
