"""Starting the worker with Zope."""

import os
import threading
import traceback
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import Zope2

from collective.feedfiller.worker.worker import Worker


def start_worker(event: Any) -> None:
    choice = os.environ.get("FEEDFILLER_WORKER", "").strip().lower()
    if choice not in ("", "on", "off"):
        raise ValueError(f"FEEDFILLER_WORKER must be on or off, not {choice!r}.")
    if choice == "on" or (not choice and _is_a_server()):
        worker = Worker(Zope2.DB)
        worker.start()
        # runwsgi closes these when its server ends. The worker must end before its database.
        Zope2.opened.insert(0, SimpleNamespace(close=worker.stop))
        # For other servers. With atexit it would outlive asyncio's executor, and fail its items.
        import_module("concurrent.futures.thread")
        threading._register_atexit(worker.stop)  # type: ignore[attr-defined]


def _is_a_server() -> bool:
    """Scripts start Zope with the same events. Only servers load it through their .ini file."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(None))
    return any(module.startswith("paste.deploy") for module in modules)
