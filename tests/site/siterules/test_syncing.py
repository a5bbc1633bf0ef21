"""`feedfiller rules sync --site`, between a site, its folder and a colleague's."""

import subprocess

import pytest
import transaction
from plone.app.testing import SITE_OWNER_NAME, SITE_OWNER_PASSWORD
from programs import program

from collective.feedfiller.cli import main
from collective.feedfiller.connecting.connectors import CONNECTORS
from collective.feedfiller.definitionstore.store import DefinitionStore


def rule(name, body="a", author="a"):
    return f'url = "{name}"\nbody = "css:{body}"\n\n# Byline\n\nauthor = "css:{author}"\n'


@pytest.fixture
def sync(portal, tmp_path, capsys, monkeypatch):
    """Writes files into a folder, and syncs it. The folder "site" is the site's."""
    central = tmp_path / "central.git"
    subprocess.run([program("git"), "init", "-q", "--bare", central], check=True)
    monkeypatch.setenv("FEEDFILLER_SITE_PASSWORD", SITE_OWNER_PASSWORD)

    def sync(side="site", files=(), path=""):
        (folder := tmp_path / side).mkdir(exist_ok=True)
        for name, text in dict(files).items():
            (folder / name).write_text(text) if text else (folder / name).unlink()
        site = portal.absolute_url().replace("//", f"//{SITE_OWNER_NAME}@") + path
        words = ["rules", "sync", str(folder), "--repository", str(central)]
        transaction.commit()
        status = main(words + ["--site", site] * (side == "site"))
        transaction.begin()
        output, errors = capsys.readouterr()
        assert status == bool(errors)
        return errors or output.splitlines()

    return sync


def texts(store):
    return {name: text for name, text, _ in store.local()}


def test_rules_go_both_ways(sync, save, store, tmp_path):
    save(rule("post.example"))
    sync("desk", {"mail.toml": rule("mail.example"), "tide.example.txt": "body: //main"})
    assert sync() == [
        "received mail.toml",
        "received tide.example.txt",
        "from the site post.example",
        "sent post.example.toml",
        "to the site mail",
        "to the site tide.example",
    ]
    assert sync() == ["Both sides are up to date."]
    assert sync("desk") == ["received post.example.toml"]

    save(rule("post.example", body="b"))
    store.delete("tide.example")
    sync("desk", {"post.example.toml": rule("post.example", author="c"), "mail.toml": ""})
    sync(), sync("desk")
    assert texts(store) == {"post.example": rule("post.example", "b", "c")}
    assert [file.name for file in (tmp_path / "desk").glob("[!.]*")] == ["post.example.toml"]


@pytest.mark.parametrize("side", ["desk", "site"])
def test_a_conflict_loses_neither_side(sync, save, store, tmp_path, side):
    save(rule("post.example"))
    sync(), sync("desk")
    save(ours := rule("post.example", "ours"))
    (tmp_path / side / "post.example.toml").write_text(rule("post.example", "theirs"))
    sync("desk")
    assert "Both sides changed it" in sync() == sync()
    kept = "".join(file.read_text() for file in (tmp_path / "site").glob("post*"))
    assert "css:ours" in kept and "css:theirs" in kept
    assert texts(store) == {"post.example": ours}
    both = rule("post.example", "both")
    sync(files={"post.example.toml": both, "post.example.toml.conflict": ""})
    assert texts(store) == {"post.example": both}


def test_neither_a_wrong_file_nor_an_emptied_site_deletes_a_rule(sync, save, store):
    save(text := rule("post.example"))
    sync()
    assert "post.example.toml: " in sync(files={"post.example.toml": "body ="})
    assert texts(store) == {"post.example": text}
    store.data()["local"].clear(), store.data()["versions"].clear()
    assert sync(files={"post.example.toml": text}) == ["to the site post.example"]


def test_a_wrong_site_or_password_is_named(sync, monkeypatch):
    assert "not the address of a site with the add-on (HTTP 404)" in sync(path="/none")
    monkeypatch.setenv("FEEDFILLER_SITE_PASSWORD", "wrong")
    assert "The password is wrong" in sync()


@pytest.mark.parametrize(
    ("change", "cause"),
    [(["stale", ""], "changed meanwhile"), (["", "body ="], "not valid TOML"), ("", "a list")],
)
def test_a_change_is_all_or_nothing(portal, visit, save, store, change, cause):
    save(text := rule("post.example"))
    sent = {"post.example": [text, ""], "mail": change}
    response = visit(portal, "@feedfiller-own-rules", method="PATCH", rest=True, json=sent)
    assert (response.status_code, cause in response.json()["message"]) == (400, True)
    assert texts(store) == {"post.example": text}


def test_connectors_go_along_but_for_those_with_a_secret(sync, tmp_path):
    def connector(name, query=""):
        return CONNECTORS.example.replace("ministry", name).replace("/news", f"/news{query}")

    store = DefinitionStore(CONNECTORS)
    store.save(CONNECTORS.read(connector("port"), ""))
    store.save(CONNECTORS.read(connector("keyed", "?api_key=abcdefgh"), ""))
    assert sync() == [
        "left out connectors/keyed, which seems to hold a password or a key",
        "from the site connectors/port",
        "sent connectors/port.toml",
    ]
    sync("desk")
    sync("desk", {"connectors/court.toml": connector("court"), "mail.toml": rule("mail.example")})
    assert sync()[-2:] == ["to the site mail", "to the site connectors/court"]
    assert sorted(texts(store)) == ["court", "keyed", "port"]
    assert not list(tmp_path.rglob("keyed*"))
