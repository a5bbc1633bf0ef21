"""Programs that some tests need, and that pip cannot install."""

import os
import shutil

import pytest


def program(*names):
    """The path of the first of these. Without one the test is skipped, but in CI it fails."""
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return give_up(f"This test needs {names[0]} on the PATH.")
