import tarfile
import zipfile
from io import BytesIO

import pytest

from collective.feedfiller.definitions import Definition
from collective.feedfiller.definitions.archives import files_at, files_in, zipped
from collective.feedfiller.errors import Refusal
from collective.feedfiller.limits import LIMITS


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:xz", "w:bz2"])
def test_a_folder_and_its_archive_give_the_same_files(tmp_path, mode):
    for name in ("a.toml", "b/.post.example.txt", "b/._a.toml", ".git/c.txt", "page.html"):
        (path := tmp_path / "rules" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(name)
    with tarfile.open(tmp_path / "rules.bin", mode) as tar:
        for path in (tmp_path / "rules").iterdir():
            tar.add(path, path.name)
    wanted = {"a.toml": b"a.toml", "b/.post.example.txt": b"b/.post.example.txt"}
    assert files_at(tmp_path / "rules") == files_at(tmp_path / "rules.bin") == wanted


def test_an_archive_that_unpacks_past_the_limit_is_refused():
    with zipfile.ZipFile(content := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.toml", bytes(LIMITS.collection_bytes + 1))
    with pytest.raises(Refusal, match="size limit of 30 MB"):
        files_in(content.getvalue(), "rules.zip")


def test_a_cut_archive_is_refused():
    whole = zipped([Definition("a", "x = 1")])
    assert files_in(whole, "rules") == {"a.toml": b"x = 1"}
    with pytest.raises(Refusal, match="archive cannot be read"):
        files_in(whole[:-10], "rules")
