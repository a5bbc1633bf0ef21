"""`feedfiller worker`: the site's worker, as a process of its own."""

import argparse
import asyncio
import logging
import os
import signal
from pathlib import Path

from collective.feedfiller.errors import Refusal

# On a machine that also serves visitors, they get the processor first.
NICENESS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "zope_conf", type=Path, metavar="ZOPE_CONF", help="the zope.conf of a database client"
    )


async def run(arguments: argparse.Namespace) -> int:
    """Start Zope without its web server, and work until a signal comes."""
    import Zope2
    from zc.lockfile import LockError
    from ZConfig import ConfigurationError
    from Zope2.Startup.run import make_wsgi_app

    from collective.feedfiller.worker.worker import Worker

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s %(message)s")
    os.nice(NICENESS)
    os.environ["FEEDFILLER_WORKER"] = "off"  # Or Zope might start a second one.
    try:
        make_wsgi_app({}, str(arguments.zope_conf))
    except ConfigurationError as error:
        raise Refusal(f"{arguments.zope_conf}: {error}") from None
    except LockError:
        raise Refusal("Another process has this Data.fs open. To share it, use ZEO.") from None

    worker = Worker(Zope2.DB)
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, worker.stopping.set)
    worker.start()
    await asyncio.to_thread(worker.join)
    Zope2.DB.close()
    return 0 if worker.stopping.is_set() else 1
