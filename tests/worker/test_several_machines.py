import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests
from instance import BIN, Service, Zope, file_storage, free_port
from programs import program
from redis import Redis
from waiting import wait_until

from collective.feedfiller.testing import Publisher, rss, story

EXAMPLES = Path(__file__).parents[2] / "docs/examples"
CELERY = [BIN / "celery", "--app", "collective.feedfiller.remote.app", "worker", "-l", "INFO"]
FLAYER = """<configure xmlns="http://namespaces.zope.org/zope"
  xmlns:feedfiller="http://namespaces.plone.org/feedfiller">
  <feedfiller:flayer url="127.0.0.1/coded" class="harbour.flayers.Post" /></configure>"""


def wait_for(zope, filled):
    wait_until(lambda: zope.filled() >= filled, 240, pause=0.5)


def writer_among(clients):
    """Only the one that holds the lease has flaying processes."""
    [writer] = [client for client in clients if client.children()]
    return writer, next(client for client in clients if client is not writer)


@pytest.mark.faults
def test_another_client_takes_over_and_a_paused_one_does_no_harm(tmp_path, shared, start, stand):
    clients = [start(Zope(tmp_path / name, shared.storage)) for name in ("one", "two")]
    stand.delay = 0.5
    clients[1].ready()
    clients[0].ready().add_folder(stand.feeds(400))
    wait_for(clients[0], 20)
    sleeper, other = writer_among(clients)

    sleeper.process.send_signal(signal.SIGSTOP)
    before = other.filled()
    assert before < 400
    wait_until(lambda: other.children(), 60, pause=0.5)
    wait_for(other, before + 1)
    sleeper.process.send_signal(signal.SIGCONT)
    wait_for(other, 400)
    assert sleeper.count() == other.count() == 400


@pytest.mark.faults
@pytest.mark.relstorage
def test_the_work_goes_on_when_the_database_is_back(tmp_path, shared, start, stand):
    zope = start(Zope(tmp_path / "zope", shared.storage)).ready()
    stand.delay = 0.5
    zope.add_folder(stand.feeds(300))
    wait_for(zope, 10)
    shared.kill()
    time.sleep(45)  # Longer than the lease, and than a ZEO client waits for its server.
    shared.start().ready()
    wait_for(zope, 300)
    assert zope.count() == 300


@pytest.fixture
def redis(tmp_path, start, monkeypatch):
    port = free_port()
    monkeypatch.setenv("FEEDFILLER_BROKER", f"redis://127.0.0.1:{port}/0")
    command = [program("redis-server"), "--port", port, "--bind", "127.0.0.1", "--save", ""]
    return start(Service(tmp_path, "redis", *command, port=port)).ready()


@pytest.fixture
def cluster(tmp_path, shared, start, stand, redis, monkeypatch):
    """Two Zopes that may fetch nothing themselves, Redis, and two Celery workers."""
    monkeypatch.setenv("PYTHONPATH", str(EXAMPLES), prepend=":")
    workers = [start(Service(tmp_path, name, *CELERY, "-n", name)) for name in ("c1", "c2")]
    clients = [
        start(Zope(tmp_path / name, shared.storage, FLAYER, FEEDFILLER_ALLOW_NETWORKS=""))
        for name in ("one", "two")
    ]
    return [client.ready() for client in clients], redis, workers


@pytest.mark.faults
@pytest.mark.relstorage
def test_each_part_of_a_celery_cluster_may_be_killed(cluster, shared, stand):
    clients, redis, workers = cluster
    stand.delay = 0.5
    clients[0].add_folder(stand.feeds(600))
    wait_for(clients[0], 40)
    assert stand.most_at_once == 2
    assert all("succeeded" in worker.log.read_text() for worker in workers)

    for victim in [*workers, redis, *clients, shared]:
        witness = clients[victim is clients[0]]
        victim.kill()
        victim.start()
        if victim.port:
            victim.ready()
        wait_for(witness, min(witness.filled() + 5, 600))
    stand.delay = 0
    wait_for(clients[0], 600)
    assert clients[0].count() == 600


@pytest.mark.faults
def test_flayers_rules_and_the_guard_hold_on_celery_workers(cluster, stand):
    [zope, _], _, workers = cluster
    publisher = stand.publishers[0]
    rule = 'name = "last"\nurl = "127.0.0.1/ruled"\nbody = "css:.story"'
    zope.rest("Plone/@feedfiller-rules", "POST", json={"text": rule})
    page = story(
        tail=f'<div class="story">{"The piers are shut, and will be until May. " * 9}</div>'
    )
    with Publisher() as intranet:
        links = {
            "Post": publisher.serve("/coded", page),
            "rule:last": publisher.serve("/moved", status=302, headers={"Location": "/ruled"}),
            "blocked": intranet.serve("/", page),
        }
        publisher.serve("/ruled", page)
        feed = publisher.serve("/feed", rss(*({"title": k, "link": v} for k, v in links.items())))
        zope.add_folder([f"{feed}?token=Zk39dKq81xPw"])
        wait_until(lambda: zope.count() == 3 and not zope.count(fill_status="pending"), pause=0.5)
    items = zope.rest("Plone/news/@search?portal_type=FeedFeederItem&fullobjects=1")["items"]
    assert {i["title"]: i["flayer"] or i["fill_status"] for i in items} == {k: k for k in links}
    assert {item["fill_reason_code"] for item in items} == {None, "private_address"}
    assert not intranet.requests
    assert not [worker for worker in workers if "Zk39" in worker.log.read_text()]


@pytest.mark.faults
def test_a_site_is_not_well_while_no_celery_worker_answers(tmp_path, database, start, stand, redis):
    def health():
        return requests.get(f"http://127.0.0.1:{zope.port}/Plone/@@feedfiller-health").status_code

    zope = start(Zope(tmp_path / "zope", file_storage(database))).ready()
    zope.add_folder(stand.feeds(10))
    wait_until(lambda: health() == 503, 90, pause=1)
    start(Service(tmp_path, "celery", *CELERY))
    wait_for(zope, 1)
    assert health() == 200


def test_calls_that_nobody_takes_do_not_pile_up_in_redis(redis):
    script = """
import asyncio
from collective.feedfiller.remote import channel, client
client.MOST_QUEUED, channel.SILENCE_SECONDS = 3, 1

async def main():
    async with client.RemoteFetcher() as fetcher:
        calls = (fetcher.get("http://127.0.0.1/", limit=1) for _ in range(9))
        await asyncio.gather(*calls, return_exceptions=True)

asyncio.run(main())"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert Redis("127.0.0.1", redis.port).llen("feedfiller") == 3
