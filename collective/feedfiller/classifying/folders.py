"""Applying a folder's changed settings to the items that it has already."""

from typing import Any

from collective.feedfiller.classifying.tags import tag
from collective.feedfiller.errors import Status
from collective.feedfiller.filling.subscribers import if_installed
from collective.feedfiller.filling.tasks.folders import EachItemTask
from collective.feedfiller.images.tasks import fetch_images
from collective.feedfiller.queueing import requests

KIND = "apply settings"


@if_installed
def folder_modified(folder: Any, event: Any) -> None:
    names = (name for change in event.descriptions for name in getattr(change, "attributes", ()))
    if any(name.rpartition(".")[2] in ("tags", "keep_images") for name in names):
        requests.queue(folder, KIND, urgent=True)


class ApplySettingsTask(EachItemTask):
    def visit(self, item: Any) -> None:
        if item.fill_status == Status.FILLED:
            tag(item)
            fetch_images(item)
