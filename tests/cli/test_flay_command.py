import json
from importlib.metadata import version

import pytest

from collective.feedfiller.testing import story


@pytest.fixture
def page(tmp_path):
    path = tmp_path / "piers.html"
    tail = '<p>Read <a href="more">more</a> on &lt;script&gt; tags, \x1b[2Jas the crews did.</p>'
    path.write_text(story(tail=tail), "utf-8")
    return path


def test_a_file_as_json(feedfiller, page):
    status, output, errors = feedfiller("flay", page, "--url", "https://post.example/news/piers")
    article = json.loads(output)
    assert (status, errors) == (0, "")
    assert (article["title"], article["author"]) == ("All about piers", "Harbour Desk")
    assert 'href="https://post.example/news/more"' in article["body"]


@pytest.mark.parametrize(
    ("form", "part"),
    [
        ("html", "<p>On day 1"),
        ("TEXT", "Read more on <script> tags"),
        ("markdown", r"Read [more](https://post.example/more) on \<script\> tags"),
    ],
)
def test_formats(feedfiller, page, form, part):
    _, output, _ = feedfiller("flay", page, "--url", "post.example", "--format", form)
    assert part in output
    assert "\x1b" not in output


def test_folders_files_and_addresses_in_order_and_past_a_failure(feedfiller, publisher, tmp_path):
    for subject in ("b", "a"):
        (tmp_path / f"{subject}.HTML").write_text(story(subject), "utf-8")
    (tmp_path / "logo.png").write_bytes(b"")
    address = publisher.serve("/c", story("c"))
    missing = publisher.url("/no?token=hunter2")
    status, output, errors = feedfiller("flay", address, missing, "none.html", tmp_path)
    titles = [json.loads(line)["title"] for line in output.splitlines()]
    assert (status, titles) == (1, ["All about c", "All about a", "All about b"])
    first, second = errors.splitlines()
    assert "/no?token=***: " in first
    assert "404" in first
    assert second.startswith("feedfiller: none.html: There is no such file.")


def test_a_folder_without_pages(feedfiller, tmp_path):
    status, _, errors = feedfiller("flay", tmp_path)
    assert status == 1
    assert "has no file" in errors


@pytest.mark.parametrize("count", [1, 2])
def test_json_lines_go_to_a_file(feedfiller, tmp_path, count):
    (page := tmp_path / "piers.html").write_text(story(), "utf-8")
    result = tmp_path / "result.jsonl"
    assert feedfiller("flay", *[page] * count, "--format", "jsonl", "-o", result) == (0, "", "")
    assert [json.loads(line)["source"] for line in result.open("rb")] == [str(page)] * count


@pytest.mark.parametrize(
    ("words", "status", "printed"),
    [([], 2, "print the article in a page"), (["--version"], 0, version("collective.feedfiller"))],
)
def test_the_command_says_what_it_is(feedfiller, capsys, words, status, printed):
    with pytest.raises(SystemExit) as ending:
        feedfiller(*words)
    assert ending.value.code == status and printed in "".join(capsys.readouterr())
