import pytest

from collective.feedfiller.cli import main


@pytest.fixture
def feedfiller(capsys):
    """Run the command. Gives its exit status, its output and its errors."""
    return lambda *words: (main(list(map(str, words))), *capsys.readouterr())
