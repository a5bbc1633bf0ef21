"""Whether the work of a site is being done."""

import time
from dataclasses import dataclass

from collective.feedfiller.queueing.desk import current_desk
from collective.feedfiller.queueing.jobs import waits_for_an_editor

# A worker takes the lease as soon as anything is due, and another takes over when it runs out.
TAKEOVER_SECONDS = 20


@dataclass(frozen=True)
class Health:
    # False when work has been due for a while, and no worker holds the lease or can fetch.
    alive: bool
    # Jobs, including those that wait for another try.
    queued: int
    # How long the oldest job or poll has been due.
    oldest_seconds: float


def health() -> Health:
    desk, now = current_desk(), time.time()
    dues = [now if waits_for_an_editor(job) else job.due for job in desk.queue]
    polls = (feed.next_poll for feed in desk.subscriptions)
    oldest = now - min([now, *dues, *polls])
    is_at_work = now < desk.lease.expires + TAKEOVER_SECONDS and not desk.lease.stalled
    alive = desk.is_upgraded and (oldest < TAKEOVER_SECONDS or is_at_work)
    return Health(alive, len(dues), oldest)
