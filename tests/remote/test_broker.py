"""Celery's own defaults would be wrong for us."""

import runpy

import pytest


@pytest.fixture
def broker(monkeypatch):
    """A connection that is not opened."""

    def make(address):
        monkeypatch.setenv("FEEDFILLER_BROKER", address)
        return runpy.run_module("collective.feedfiller.remote.app")["app"].connection_for_write()

    return make


def test_another_applications_broker_is_not_used(broker, monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "amqp://127.0.0.1:1/")
    connection = broker("redis://127.0.0.1:2/0")
    assert (connection.port, connection.ssl) == (2, False)


def test_the_certificate_of_redis_is_checked(broker):
    assert broker("rediss://127.0.0.1:2/0").ssl == {"ssl_cert_reqs": "required"}
