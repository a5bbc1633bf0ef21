"""Whether the work of a site is being done."""

import time
from dataclasses import dataclass

from collective.feedfiller.filling.desk import current_desk

# A worker takes the lease as soon as anything is due, and another takes over when it runs out.
TAKEOVER_SECONDS = 20


@dataclass(frozen=True)
class Health:
    # False when work has been due for a while, and no worker holds the lease.
    alive: bool
    # Jobs, including those that wait for another try.
    queued: int
    # How long the oldest job or poll has been due.
    oldest_seconds: float


def health() -> Health:
    desk, now = current_desk(), time.time()
    dues = [job.due for job in desk.queue]
    polls = (feed.next_poll for feed in desk.subscriptions)
    oldest = now - min([now, *dues, *polls])
    alive = oldest < TAKEOVER_SECONDS or now < desk.lease.expires + TAKEOVER_SECONDS
    return Health(alive, len(dues), oldest)
