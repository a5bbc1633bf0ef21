"""Applying the writes of finished tasks, many to a transaction."""

import logging
import time
from collections import deque
from collections.abc import Iterator

import transaction
from Products.CMFCore.indexing import processQueue
from transaction.interfaces import TransientError

from collective.feedfiller.filling import traffic
from collective.feedfiller.filling.tasks.base import Task, Write

logger = logging.getLogger(__name__)

# A commit rewrites parts of each index whatever its size, so long batches are the cheap ones.
# But the longer a batch, the likelier it conflicts with an editor, and the more is redone.
LONGEST_BATCH_SECONDS = 3.0
SHORTEST_BATCH_SECONDS = 0.02


class Writer:
    """Keeps each write until it has been committed, so that no conflict costs a download."""

    def __init__(self) -> None:
        self.pending: dict[Task, deque[Write]] = {}
        self.batch_seconds = LONGEST_BATCH_SECONDS / 4
        self._singly = 0

    def __len__(self) -> int:
        return sum(map(len, self.pending.values()))

    def add(self, task: Task, writes: list[Write]) -> None:
        if writes:
            self.pending[task] = deque(writes)

    def write_batch(self) -> None:
        """Commit some of the writes. What it raises is the database's trouble, not a write's."""
        batch: list[Task] = []
        try:
            self._apply(batch)
            transaction.commit()
        except TransientError:
            self.batch_seconds = max(self.batch_seconds / 2, SHORTEST_BATCH_SECONDS)
            raise
        except Exception as error:
            logger.exception("A batch of %d writes failed", len(batch))
            transaction.abort()
            self._blame(batch, error)
            return
        self.batch_seconds = min(self.batch_seconds * 1.5, LONGEST_BATCH_SECONDS)
        self._singly = max(self._singly - 1, 0)
        for task in batch:
            self._advance(task)

    def _apply(self, batch: list[Task]) -> None:
        deadline = time.monotonic() + self.batch_seconds
        for task, write in self._in_turns():
            batch.append(task)
            write.apply()
            processQueue()  # Index now, or the commit would be one long spell with no giving way.
            traffic.give_way()
            if self._singly or time.monotonic() > deadline:
                return

    def _in_turns(self) -> Iterator[tuple[Task, Write]]:
        """One write of each task in turn, so that a long feed holds up nothing else."""
        turns = deque((task, iter(writes)) for task, writes in self.pending.items())
        while turns:
            task, writes = turns.popleft()
            if write := next(writes, None):
                yield task, write
                turns.append((task, writes))

    def _advance(self, task: Task) -> None:
        writes = self.pending.pop(task)
        writes.popleft()
        if writes:
            self.pending[task] = writes

    def _blame(self, batch: list[Task], error: Exception) -> None:
        """Find the write at fault by repeating the batch one at a time, then give that one up."""
        if len(batch) > 1:
            self._singly = len(batch)
            return
        [task] = batch
        writes = self.pending[task]
        try:
            writes[0].give_up(error)
            transaction.commit()
        except Exception:
            # It may be the database that cannot write. The others get their turn first.
            self.pending[task] = self.pending.pop(task)
            self._singly = 1
            raise
        self._advance(task)
