"""A folder's latest import, as it is stored."""

import shutil
import time
from collections.abc import Iterator
from posixpath import basename
from typing import IO, Any

from BTrees.IOBTree import IOBTree
from BTrees.OOBTree import OOTreeSet
from persistent.mapping import PersistentMapping
from ZODB.blob import Blob
from zope.annotation.interfaces import IAnnotations

from collective.feedfiller.content import arrivals
from collective.feedfiller.content.paths import content_at, path_of
from collective.feedfiller.errors import Status
from collective.feedfiller.queueing import requests
from collective.feedfiller.queueing.desk import current_desk
from collective.feedfiller.reasons import Reason
from collective.feedfiller.search.selection import Selection
from collective.feedfiller.sources.imports.records import LeftOut

KEY = "collective.feedfiller.import"
# The kinds of job: reading through the file, and adding its next few articles.
READ_IMPORT, IMPORT = "read import", "import"
_NOT_FILLED = [Status.FAILED.value, Status.BLOCKED.value, Status.SKIPPED.value]


class Import:
    """False if the folder has had none. `values` has its counts, and its file while it runs."""

    def __init__(self, folder: Any) -> None:
        self.folder = folder
        self.values = IAnnotations(folder).get(KEY, {})

    def __bool__(self) -> bool:
        return bool(self.values)

    def start(self, file: IO[bytes], name: str) -> None:
        """Keep a copy of `file`, and have the worker read it. This forgets the last import."""
        self.values = IAnnotations(self.folder)[KEY] = PersistentMapping(
            name=name,
            started=time.time(),
            # The upload, then its spool, and None at the end.
            file=blob_of(file),
            # In the spool's bytes.
            position=0,
            total=None,
            done=0,
            added=0,
            known=0,
            # The ids of the items that it has had filled, and its LeftOut rows by their numbers.
            # Those that were left out after their turn have negative ones.
            items=OOTreeSet(),
            left_out=IOBTree(),
            problem="",
            is_cancelled=False,
        )
        requests.queue_at(path := path_of(self.folder), READ_IMPORT, path)

    def stop(self, problem: str = "", is_cancelled: bool = False) -> None:
        """Drop the file, and note why if it was not taken in whole."""
        self.values.update(file=None, problem=problem, is_cancelled=is_cancelled)

    def leave_out(self, row: LeftOut) -> None:
        """Note that the record whose turn it is gives no item."""
        self.values["left_out"][self.values["done"]] = row.place, row.what, row.reason

    def cancel(self) -> None:
        """Stop the import, and drop its records that have no item yet."""
        for name, arrival in list(arrivals.arrivals_in(self.folder).items()):
            if arrival["feed"] == arrivals.IMPORTED:
                self.drop_arrival(name)
        self.stop(is_cancelled=True)

    def drop_arrival(self, name: str, reason: str = "") -> None:
        """Drop a record that was waiting for its article. With a `reason`, it is reported."""
        link = arrivals.arrivals_in(self.folder)[name]["link"]
        arrivals.discard(self.folder, name)
        if name in self.values.get("items", ()):  # It may be an earlier import's.
            self.values["items"].remove(name)
            self.values["added"] -= 1
            if reason:
                rows = self.values["left_out"]
                rows[min(rows.minKey() if rows else 0, 0) - 1] = _place_of(name), link, reason

    @property
    def state(self) -> str:
        """One of "reading", "adding", "filling", "done", "cancelled" and "failed"."""
        if self.values["problem"] or self.values["is_cancelled"]:
            return "failed" if self.values["problem"] else "cancelled"
        jobs = {job.kind for job in current_desk().queue.on(path_of(self.folder))}
        if not jobs.isdisjoint({READ_IMPORT, IMPORT}):
            return "reading" if READ_IMPORT in jobs else "adding"
        if self.values["file"] is not None:  # It is a copy of a folder, which has no jobs.
            return "cancelled"
        return "filling" if self.waiting() else "done"

    @property
    def is_running(self) -> bool:
        """Whether the worker is still at it."""
        return bool(self) and self.state in ("reading", "adding", "filling")

    def waiting(self) -> int:
        """Return how many of its items have yet to be filled."""
        arriving = sum(name in self.values["items"] for name in arrivals.arrivals_in(self.folder))
        return arriving + len(self._items([Status.PENDING.value]))

    def counts(self) -> dict[str, int]:
        """Return the numbers of records, and of what has become of them."""
        stored = {name: self.values[name] or 0 for name in ("total", "done", "added", "known")}
        return stored | {
            "left_out": len(self.values["left_out"]),
            "waiting": self.waiting(),
            "not_filled": len(self._items(_NOT_FILLED)),
        }

    def left_out(self) -> Iterator[LeftOut]:
        """Yield the items that have no article, and then the records that gave no item."""
        for item in map(content_at, self._items(_NOT_FILLED)):
            yield LeftOut(_place_of(item.getId()), item.link or item.title, item.fill_reason or "")
        yield from (LeftOut(*row) for row in self.values["left_out"].values())

    def _items(self, statuses: list[str]) -> list[str]:
        """The paths of the imported items that have one of these statuses."""
        found = Selection.inside(self.folder).matching("fill_status", statuses.__contains__)
        return [path for path in found.column("path") if basename(path) in self.values["items"]]


def _place_of(name: str) -> str:
    return Reason("item", "Item ${id}", id=name)


def blob_of(file: IO[bytes]) -> Blob:
    """Return a blob with all of the file's content."""
    blob = Blob()
    file.seek(0)
    with blob.open("w") as target:
        shutil.copyfileobj(file, target)
    return blob
