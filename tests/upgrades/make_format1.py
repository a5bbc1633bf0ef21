"""Makes format1.tar.xz: a site that was used with the released code, and its exported dump.

Run it in a git checkout, with `PYTHONPATH=tests python tests/upgrades/make_format1.py`.
"""

import json
import os
import signal
import subprocess
import tarfile
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from format1 import (
    FIXTURE,
    HOST,
    POST,
    Post,
    paths,
    read_site,
    run_script,
    wait_for_the_worker,
)
from instance import ADMIN, BIN, Zope, file_storage

COMMIT = "f09f2d2"

MAKE_SITE = f"""
import os
import collective.feedfiller
from plone.app.contentrules.actions.workflow import WorkflowAction
from plone.app.contentrules.rule import Rule
from plone.contentrules.engine.interfaces import IRuleStorage
from Products.CMFPlone.factory import addPloneSite
from zope.component import getUtility
from collective.feedfiller.interfaces import IItemFilledEvent

assert collective.feedfiller.__file__.startswith(os.environ["PYTHONPATH"])
app.acl_users.userFolderAddUser(*{ADMIN}, ["Manager"], [])
site = addPloneSite(app, "Plone", distribution_name="classic")
site.portal_setup.runAllImportStepsFromProfile("profile-collective.feedfiller:default")
rule, action = Rule(), WorkflowAction()
rule.title, rule.event, action.transition = "Publish when filled", IItemFilledEvent, "publish"
rule.actions.append(action)
getUtility(IRuleStorage)["publish"] = rule
"""

# The jobs that this queues are never run, since a script has no worker.
LEAVE_JOBS = """
import transaction
from collective.feedfiller import api
from collective.feedfiller.filling.session import inside

with inside(app, ("", "Plone")) as site:
    api.update(site["public"])
    api.update(site["private"])
    transaction.commit()
"""
PACK = "app._p_jar.db().pack()"

RULE = f'name = "post"\nurl = "{HOST}/ruled"\nbody = "css:{{}}"\n'
CONNECTOR = f"""name = "notices"
url = "{POST}/notices"
items = "css:li"

[fields]
link = "css:a"
title = "css:a"
file = "css:i"
"""


def add_folders(zope):
    def add(name, **fields):
        folder = {"@type": "FeedfeederFolder", "id": name, "title": name.title(), **fields}
        zope.rest("Plone", "POST", json=folder)

    zope.rest("Plone/@feedfiller-rules", "POST", json={"text": RULE.format("main")})
    zope.rest("Plone/@feedfiller-rules/post", "PATCH", json={"text": RULE.format(".story")})
    zope.rest("Plone/@feedfiller-connectors", "POST", json={"text": CONNECTOR})
    tags = ["Ships: ferry crews", "Weather: /storms?/", "Animals: seals, gulls"]
    add("public", default_transition="publish", tags=tags, keep_images=True)
    add("private", default_transition="publish")
    add("notices")
    zope.rest("Plone/notices/@content-rules/publish", "POST")
    for name in ("public", "notices"):
        zope.rest(f"Plone/{name}/@workflow/publish", "POST")
    for name in ("public", "private"):
        zope.rest(f"Plone/{name}", "PATCH", json={"feeds": [f"{POST}/{name}"]})
    zope.rest("Plone/notices", "PATCH", json={"feeds": ["connector:notices"]})


def work_as_an_editor(zope):
    items = paths(zope)
    html = "<p>An editor wrote this on ferry crews and storms.</p>"
    body = {"data": html, "content-type": "text/html", "encoding": "utf-8"}
    zope.rest(items["ropes"], "PATCH", json={"text": body})
    zope.rest(items["nets"], "PATCH", json={"title": "An editor's title"})
    tags = {*zope.rest(items["tides"])["subjects"], "Chosen"} - {"Moon", "Weather"}
    zope.rest(items["tides"], "PATCH", json={"subjects": sorted(tags)})
    zope.rest(items["buoys"], "DELETE")
    zope.rest("Plone/notices/@move", "POST", json={"source": f"/{items['gulls']}"})
    for subject in ("wages", "merger", "moorings"):
        zope.rest(f"{items[subject]}/@workflow/retract", "POST")
    zope.rest(f"{items['merger']}/@workflow/publish", "POST")


def stop(zope):
    zope.process.send_signal(signal.SIGINT)
    zope.process.wait(60)


def make(folder, post):
    """Leaves database/, dump/ and recorded.json in the folder."""
    for name in ("database", "dump"):
        (folder / name).mkdir()
    zope = Zope(folder / "zope", file_storage(folder / "database"), **post.environment())
    conf = folder / "zope/zope.conf"
    run_script(conf, MAKE_SITE)
    try:
        add_folders(zope.start().ready())
        count = sum(map(len, post.entries.values()))
        wait_for_the_worker(zope, lambda: zope.count() == count)
        work_as_an_editor(zope)
        wait_for_the_worker(zope)
        stop(zope)

        post.publish_late_stories()
        run_script(conf, LEAVE_JOBS, env=zope.environment)
        zope.environment["FEEDFILLER_WORKER"] = "off"
        zope.start().ready()
        zope.rest(f"{paths(zope)['ropes']}/@feedfiller-refill", "POST", json={})
        (folder / "recorded.json").write_text(json.dumps(read_site(zope), indent=1))
        stop(zope)
    finally:
        zope.kill()
    subprocess.run([BIN / "plone-exporter", conf, "Plone", folder / "dump"], check=True)
    run_script(conf, PACK)


def without_owner(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def main():
    with TemporaryDirectory() as name, Post() as post:
        folder = Path(name)
        root = Path(__file__).parents[2]
        source = subprocess.check_output(["git", "archive", COMMIT, "collective"], cwd=root)
        with tarfile.open(fileobj=BytesIO(source)) as archive:
            archive.extractall(folder / "source")
        os.environ["PYTHONPATH"] = str(folder / "source")
        make(folder, post)
        with tarfile.open(FIXTURE, "w:xz", preset=9) as archive:
            for part in ("database/Data.fs", "database/blobs", "dump", "recorded.json"):
                archive.add(folder / part, part, filter=without_owner)


if __name__ == "__main__":
    main()
