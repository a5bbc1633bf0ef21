import pytest
from hypothesis import settings
from publisher import Publisher

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture
def publisher(monkeypatch):
    """A web server on loopback, and the only private address that may be fetched."""
    with Publisher() as server:
        monkeypatch.setenv("FEEDFILLER_ALLOW_NETWORKS", server.host)
        yield server
