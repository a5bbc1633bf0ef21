import re

import pytest
from code_blocks import DOCS

SOURCE = DOCS.parent / "collective" / "feedfiller"
PACKAGES = re.findall(r"^``(\w+)``  ", (DOCS / "architecture.rst").read_text("utf-8"), re.MULTILINE)


def test_the_architecture_page_lists_every_package():
    assert set(PACKAGES) == {path.parent.name for path in SOURCE.glob("*/__init__.py")}


@pytest.mark.parametrize("package", PACKAGES)
def test_a_package_imports_only_those_above_it(package):
    source = "".join(path.read_text("utf-8") for path in (SOURCE / package).rglob("*.py"))
    imported = set(re.findall(r"from collective\.feedfiller\.(\w+)", source))
    assert not imported & set(PACKAGES[PACKAGES.index(package) + 1 :])
