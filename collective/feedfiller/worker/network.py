"""Running the waiting half of tasks, away from the database."""

import os
from concurrent.futures import Future
from contextlib import suppress

from collective.feedfiller.errors import Postponed
from collective.feedfiller.pipeline import Pipeline
from collective.feedfiller.pipeline.background import Background
from collective.feedfiller.queueing.tasks import Task, Write
from collective.feedfiller.remote import BROKER
from collective.feedfiller.worker.session import as_system_user


class Network(Background):
    def __init__(self) -> None:
        super().__init__(site_pipeline)

    def start(self, task: Task) -> Future[list[Write]]:
        task.read()
        return self.submit(task.run)


def site_pipeline() -> Pipeline:
    if not os.environ.get(BROKER):
        return Pipeline()
    from collective.feedfiller.remote.client import RemotePipeline  # Needs the celery extra.

    return RemotePipeline()


def run_now(tasks: list[Task]) -> None:
    """Do what the worker would, but at once and in the caller's transaction."""
    with Network() as network, as_system_user():
        for future in [network.start(task) for task in tasks]:
            with suppress(Postponed):  # It stays in the queue.
                for write in future.result():
                    write.apply()
