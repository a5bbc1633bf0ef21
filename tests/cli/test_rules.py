import json
import subprocess

import pytest
from layouts import RULE, new, old, paragraphs
from programs import program

SAMPLE = """
[[sample]]
url = "http://127.0.0.1/piers"
file = "piers.html"
contains = ["piers week 6"]
lacks = "Tide tables"
title = "All about piers"
"""


def test_a_learned_rule_can_be_checked_and_used(feedfiller, tmp_path):
    for subject in ("piers", "seals"):
        (tmp_path / f"{subject}.html").write_text(old(subject))
    url = ("--url", "https://post.example/a")
    status, rule, _ = feedfiller("rules", "learn", *url, tmp_path / "piers.html")
    (tmp_path / "post.toml").write_text(rule)
    assert status == feedfiller("rules", "check", tmp_path)[0] == 0
    article = json.loads(feedfiller("flay", tmp_path / "seals.html", *url, "--rules", tmp_path)[1])
    assert (article["flayer"], article["body"]) == ("rule:post.example", paragraphs("seals"))


@pytest.mark.parametrize(
    ("rule", "html", "fault"),
    [
        (RULE, old("piers"), ""),
        (RULE, new("piers"), "post.toml: sample 1: The flayer rule:post found no article."),
        (RULE, old("seals"), "The title is “All about seals”, not “All about piers”."),
        (RULE.replace(".related", ".none"), old("piers"), "The body has “Tide tables”."),
        (RULE.replace("127.0.0.1", "post.example"), old("piers"), "does not serve this address"),
        (RULE.replace("css:.related", "css:["), "", "post.toml: strip: "),
        (RULE + 'items = "css:li"', "", "post.toml: items: This is a connector's key"),
    ],
    ids=["right", "miss", "title", "lacks", "address", "mistake", "connector"],
)
def test_check_tries_the_samples(feedfiller, tmp_path, rule, html, fault):
    (tmp_path / "post.toml").write_text(rule + SAMPLE)
    (tmp_path / "piers.html").write_text(html)
    status, _, errors = feedfiller("rules", "check", tmp_path / "post.toml")
    assert (status, bool(errors)) == (bool(fault), bool(fault))
    assert fault in errors


def test_check_downloads_a_sample_only_when_asked(feedfiller, tmp_path, publisher):
    url = publisher.serve("/piers", old("piers"))
    (tmp_path / "127.0.0.1.txt").write_text(f"body: //main\ntest_url: {url}\ntest_contains: seals")
    assert feedfiller("rules", "check", tmp_path)[0] == publisher.hits("/piers") == 0
    assert "The body lacks “seals”." in feedfiller("rules", "check", tmp_path, "--fetch")[2]


def test_flay_follows_a_rule_to_the_single_page(feedfiller, tmp_path, publisher):
    url = publisher.serve("/piers", old("piers", '<a class="all" href="/all">All</a>', count=1))
    publisher.serve("/all", old("piers"))
    (tmp_path / "post.toml").write_text(RULE + 'single_page = "css:.all"')
    shown = feedfiller("flay", url, "--rules", tmp_path, "--format", "html")[1]
    assert shown.strip() == paragraphs("piers")


class TestSync:
    @pytest.fixture
    def sync(self, feedfiller, tmp_path):
        """Writes a side's files, and then syncs it. None deletes a file."""
        central = tmp_path / "central.git"
        subprocess.run([program("git"), "init", "-q", "--bare", central], check=True)

        def sync(side, **files):
            (folder := tmp_path / side).mkdir(exist_ok=True)
            for name, body in files.items():
                path = folder / f"{name}.toml"
                path.write_text(
                    f'url = "{name}.example"\nbody = "{body}"'
                ) if body else path.unlink()
            return feedfiller("rules", "sync", folder, "--repository", central)

        return sync

    def test_both_ways(self, sync):
        assert sync("a") == (0, "Both sides are up to date.\n", "")
        assert sync("a", post="css:a") == (0, "sent post.toml\n", "")
        assert sync("b", mail="css:b") == (0, "received post.toml\nsent mail.toml\n", "")
        assert sync("a", post=None) == (0, "received mail.toml\nsent post.toml\n", "")
        assert sync("c") == (0, "received mail.toml\n", "")

    @pytest.mark.parametrize("theirs", ["css:theirs", None])
    def test_a_conflict_loses_neither_side(self, sync, tmp_path, theirs):
        sync("a", post="css:first")
        sync("b")
        sync("a", post=theirs)
        for status, _, errors in (sync("b", post="css:ours"), sync("b")):
            assert status == 1
            assert "post.toml: Both sides changed it" in errors
        ours, other = tmp_path / "b/post.toml", tmp_path / "b/post.toml.conflict"
        assert ours.read_text() == 'url = "post.example"\nbody = "css:ours"'
        assert (theirs or "has deleted") in other.read_text()
        assert sync("a")[1] == "Both sides are up to date.\n"
        other.unlink()
        assert sync("b")[1] == "sent post.toml\n"

    def test_a_bad_rule_is_not_sent(self, sync):
        assert "post.toml: body: " in sync("a", post="main")[2]
        assert sync("b")[1] == "Both sides are up to date.\n"
