import json
import os
import ssl
import subprocess
import sys
from datetime import datetime

import pytest
import trustme

from collective.feedfiller.testing import Publisher, rss, story


@pytest.fixture
def grab(tmp_path, publisher):
    """Grabs a feed on http whose entry redirects to https. Certificates are read at start-up."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def run(certificate, trusted=True):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        certificate(authority).configure_cert(context)
        with Publisher(tls=context) as secure:
            secure.serve("/robots.txt", "User-agent: *\nDisallow: /private")
            moved = {"Location": secure.serve("/a", story())}
            links = [publisher.serve("/a", status=301, headers=moved), secure.url("/private")]
            feed = secure.serve("/feed", rss(*({"link": link} for link in links)))
            environment = os.environ | {
                "FEEDFILLER_ALLOW_NETWORKS": f"{publisher.host} {secure.host}",
                "SSL_CERT_FILE": str(tmp_path / "ca.pem") if trusted else os.devnull,
            }
            command = [sys.executable, "-m", "collective.feedfiller.cli", "grab", feed]
            return subprocess.run(command, env=environment, capture_output=True, text=True), secure

    return run


def test_a_feed_its_robots_txt_and_its_pages_come_over_https(grab):
    run, secure = grab(lambda authority: authority.issue_cert("127.0.0.1"))
    page, private = map(json.loads, run.stdout.splitlines())
    assert (page["fill_status"], page["final_url"]) == ("filled", f"https://{secure.host}/a")
    assert private["fill_status"] == "blocked"


@pytest.mark.parametrize(
    ("how", "trusted"),
    [
        (lambda authority: authority.issue_cert("127.0.0.1"), False),
        (lambda authority: authority.issue_cert("post.example"), True),
        (lambda authority: authority.issue_cert("127.0.0.1", not_after=datetime(2020, 1, 1)), True),
    ],
    ids=["unknown authority", "another name", "expired"],
)
def test_a_bad_certificate_is_refused_before_anything_is_sent(grab, how, trusted):
    run, secure = grab(how, trusted)
    assert "certificate of 127.0.0.1 is not valid" in run.stderr
    assert not secure.requests
