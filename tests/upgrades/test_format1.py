"""A site of stored format 1 opens whole with today's code, and goes on filling.

make_format1.py made the fixture, and recorded what the site then told of itself. The tests share
one Zope, and run in order.
"""

import json
import tarfile
from collections import Counter
from types import SimpleNamespace

import pytest
from format1 import (
    FIXTURE,
    FOLDERS,
    POST,
    Post,
    download,
    exported,
    path_of,
    paths,
    read_site,
    run_script,
    subject_of,
    wait_for_the_worker,
)
from instance import ADMIN, Zope, file_storage
from requests import HTTPError
from waiting import wait_until

from collective.feedfiller.testing import story

# The items whose fill was still queued, or was to be tried again.
WAITING = {"latecomers", "pensions", "busy"}

IMPORT = f"""
from pathlib import Path
from AccessControl.SecurityManagement import newSecurityManager
from plone.exportimport.importers import get_importer
from Products.CMFPlone.factory import addPloneSite

app.acl_users.userFolderAddUser(*{ADMIN}, ["Manager"], [])
newSecurityManager(None, app.acl_users.getUserById("admin").__of__(app.acl_users))
site = addPloneSite(app, "Plone", distribution_name="classic")
site.portal_setup.runAllImportStepsFromProfile("profile-collective.feedfiller:default")
importer = get_importer(site)
importer.import_site(Path("../dump").resolve())
assert not importer.incomplete
"""


@pytest.fixture(scope="module", params=["database", "dump"])
def old(request, tmp_path_factory):
    """A running Zope with the old database, or with a new one that has imported the dump."""
    folder = tmp_path_factory.mktemp("format1")
    with tarfile.open(FIXTURE) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    with Post() as post:
        del post.entries["public"]["doc"]  # The last test brings it back.
        post.publish_late_stories()
        post.serve("/busy", story("busy"))
        storage = file_storage(folder / "database" if request.param == "database" else folder)
        zope = Zope(folder / "zope", storage, **post.environment())
        if request.param == "dump":
            run_script(folder / "zope/zope.conf", IMPORT)
        recorded = json.loads((folder / "recorded.json").read_text())
        try:
            yield SimpleNamespace(
                zope=zope.start().ready(), post=post, recorded=recorded, kind=request.param
            )
        finally:
            zope.kill()


@pytest.fixture
def upgraded(old):
    """The same, after all pending upgrade steps and the work that was waiting."""
    addon = "Plone/@addons/collective.feedfiller"
    if old.zope.rest(addon)["upgrade_info"].get("available"):
        old.zope.rest(f"{addon}/upgrade", "POST")
        assert not old.zope.rest(addon)["upgrade_info"].get("available")
    wait_for_the_worker(old.zope)
    return old


def differences(then, now, path=""):
    """Each recorded value that is not the same today, by its path. Added keys are none."""
    if not (isinstance(then, dict) and isinstance(now, dict)):
        return {} if then == now else {path: (then, now)}
    found = {}
    for key, value in then.items():
        found |= differences(value, now.get(key, "(missing)"), f"{path}/{key}")
    return found


def changes(old, but=()):
    """Today's value of all that differs from the record, leaving out the items of some subjects."""
    items = {
        key: item for key, item in old.recorded["items"].items() if key not in {*WAITING, *but}
    }
    found = differences(old.recorded | {"items": items}, read_site(old.zope))
    return {path: now for path, (_, now) in found.items()}


def changed_by_the_upgrade(old):
    """What `changes` is meant to give once the upgrade steps have run."""
    return {"/items/audit/rest/review_state": "private"}


def test_before_the_upgrade_pages_show_and_the_worker_harms_nothing(old):
    for folder in FOLDERS:
        old.zope.rest(f"Plone/{folder}/@feedfiller-update", "POST")
    pages = [*FOLDERS, "public/@@feed-status", "@@feedfiller-controlpanel", "@@feedfiller-rules"]
    for page in [*pages, "@@feedfiller-connectors"]:
        assert download(old.zope, f"Plone/{page}").status_code == 200, page
    for item in old.recorded["items"].values():
        shown = download(old.zope, path_of(item["export"]["url"]))
        assert shown.status_code == 200, item["export"]["url"]
        assert item["export"]["text"].partition("\n")[0] in shown.text
    assert "All about piers" in download(old.zope, "Plone/public", auth=None).text
    assert changes(old) == ({} if old.kind == "database" else changed_by_the_upgrade(old))
    assert old.post.asked() <= {f"/{subject}" for subject in WAITING}


def test_before_the_upgrade_the_form_has_only_the_stored_settings(old):
    assert "Feed filler" in [panel["title"] for panel in old.zope.rest("Plone/@controlpanels")]
    form = download(old.zope, "Plone/@@feedfiller-controlpanel").text
    assert "form.widgets.automatic_flayer" in form
    assert ("form.widgets.classic_url" in form) == (old.kind == "dump")


def test_before_the_upgrade_no_page_or_service_fails(old):
    for page in ("digests", "topics", "trends", "import", "export", "progress"):
        assert download(old.zope, f"Plone/public/@@feedfiller-{page}").status_code == 200, page
    for query in ("q=piers", "unread=1", "triage=kept"):
        assert download(old.zope, f"Plone/public?{query}").status_code == 200, query
    assert old.zope.rest("Plone/@feedfiller-status")["worker"]
    for service in ("status", "feeds", "digests", "topics", "trends"):
        assert old.zope.rest(f"Plone/public/@feedfiller-{service}"), service
    panel = "Plone/@controlpanels/feedfiller"
    waiting = [(panel, "GET"), (panel, "PATCH"), ("Plone/public/@feedfiller-triage", "GET")]
    for service, method in waiting if old.kind == "database" else ():
        with pytest.raises(HTTPError, match="400") as refusal:
            old.zope.rest(service, method, json={})
        assert refusal.value.response.json()["message"].startswith("Upgrade Feed filler")


def test_after_the_upgrade_all_is_whole(upgraded):
    assert upgraded.zope.rest("Plone/@controlpanels/feedfiller")["data"]["classic_url"] is None
    assert changes(upgraded) == changed_by_the_upgrade(upgraded)
    assert upgraded.zope.count(SearchableText="hoists") == 1


def test_old_items_are_shown_with_credit(upgraded):
    found = upgraded.zope.rest("Plone/@search?portal_type=FeedFeederItem&metadata_fields=Creator")
    assert "System Processes" not in (creators := {one["Creator"] for one in found["items"]})
    assert upgraded.zope.count(Creator=list(creators)) >= len(found["items"])
    assert "feed-cards.html" in upgraded.zope.rest("Plone/@types/Collection")["layouts"]
    assert "feedfiller.Stories" in download(upgraded.zope, "Plone/@@manage-portlets").text


def test_the_waiting_jobs_are_done(upgraded):
    def statuses():
        return {one["fill_status"] for one in exported(upgraded.zope) if subject_of(one) in WAITING}

    wait_until(lambda: statuses() == {"filled"}, pause=0.5)


def test_filling_goes_on(upgraded):
    zope, post = upgraded.zope, upgraded.post
    new = dict(zip(FOLDERS, ("ferries", "budgets", "berths"), strict=True))
    edited = ("ropes", "nets", "tides")
    for subject in edited:
        page = story(subject, tail="<p>The board has since mended what it said about this.</p>")
        more = "<category>Sea</category><category>Moon</category>" * (subject == "tides")
        post.publish("public", subject, page, more, title=f"More about {subject}")
    for folder, subject in new.items():
        post.publish(folder, subject)
        zope.rest(f"Plone/{folder}/@feedfiller-update", "POST")
    wait_for_the_worker(zope, lambda: paths(zope).keys() >= set(new.values()))

    subjects = Counter(map(subject_of, exported(zope)))
    assert subjects == Counter([*upgraded.recorded["items"], *new.values()])
    assert "buoys" not in subjects
    assert post.asked() <= {f"/{subject}" for subject in (*WAITING, *edited, *new.values())}
    assert changes(upgraded, but=edited) == changed_by_the_upgrade(upgraded)

    then, now = upgraded.recorded["items"], read_site(zope)["items"]
    for subject, key in zip(edited, ("body", "title", "tags"), strict=True):
        assert now[subject]["export"][key] == then[subject]["export"][key]
    assert now["ropes"]["export"]["title"] == "More about ropes"
    assert "has since mended" in now["nets"]["export"]["text"]
    assert {now[subject]["export"]["fill_status"] for subject in new.values()} == {"filled"}
    assert now["berths"]["export"]["fields"] == {"file": "File berths/26"}
    if upgraded.kind == "database":  # plone.exportimport leaves content rules behind.
        assert now["berths"]["rest"]["review_state"] == "published"


def test_a_story_whose_link_was_stored_without_its_parameter_is_not_doubled(upgraded):
    zope, post = upgraded.zope, upgraded.post
    post.publish("public", "doc", link=f"{POST}/doc?source=home-office-1")
    post.publish("public", "slipways")
    zope.rest("Plone/public/@feedfiller-update", "POST")
    wait_for_the_worker(zope, lambda: "slipways" in paths(zope))
    assert list(map(subject_of, exported(zope))).count("doc") == 1
    assert f"{POST}/doc?source=home-office-1" in [one["link"] for one in exported(zope)]


def test_the_leak_is_closed_and_the_folder_still_governs_its_items(upgraded):
    def public():
        return {subject for subject, state in states().items() if state == "published"}

    def states():
        items = read_site(zope)["items"]
        return {name: items[name]["rest"]["review_state"] for name in ("audit", "wages", "merger")}

    zope = upgraded.zope
    assert public() == {"merger"}
    zope.rest("Plone/private/@workflow/publish", "POST")
    wait_for_the_worker(zope)
    assert public() == {"merger", "audit"}


def test_old_items_say_whether_they_are_whole(upgraded):
    complete = {subject_of(one): one["complete"] for one in exported(upgraded.zope)}
    assert [complete[name] for name in ("piers", "cranes")] == [True, True]
    assert [complete[name] for name in ("locks", "dues", "gone")] == [False, False, False]
