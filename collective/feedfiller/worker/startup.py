"""Starts the worker with Zope, and stops it before the database is closed."""

import atexit
import os
import sys
from types import SimpleNamespace
from typing import Any

import Zope2

from collective.feedfiller.worker.worker import Worker


def start_worker(event: Any) -> None:
    """Start it in a server. Raises ValueError if FEEDFILLER_WORKER is neither on nor off."""
    choice = os.environ.get("FEEDFILLER_WORKER", "").strip().lower()
    if choice not in ("", "on", "off"):
        raise ValueError(f"FEEDFILLER_WORKER must be on or off, not {choice!r}.")
    # Scripts start Zope with the same events. Only servers load it with PasteDeploy.
    if choice == "on" or (not choice and "paste.deploy" in sys.modules):
        worker = Worker(Zope2.DB)
        worker.start()
        # runwsgi closes these in their order when its server ends. Other servers just exit.
        Zope2.opened.insert(0, SimpleNamespace(close=worker.stop))
        atexit.register(worker.stop)
