"""What some tests need beside Python. Without it they skip, which conftest.py forbids in CI."""

import shutil
from pathlib import Path

import pytest

# The Debian package of each program, where the names differ.
PACKAGES = {"tv_validate_file": "xmltv-util"}


def program(*names):
    """The path of the first of these programs that is installed."""
    path = next(filter(None, map(shutil.which, names)), None)
    return path or _skip(names[0], PACKAGES.get(names[0], names[0]))


def xmltv_dtd():
    path = Path("/usr/share/xmltv/xmltv.dtd")
    return str(path) if path.exists() else _skip("the XMLTV DTD", "xmltv-util")


def pytorch():
    pytest.importorskip("torch", reason="for want of PyTorch: make install-training")


def _skip(what, package):
    pytest.skip(f"for want of {what}: apt-get install {package}")
