"""Fetching and flaying on Celery workers. Nothing here imports Plone.

A call is a pair of Redis lists, and a Celery task that holds only their name. So no address or
password reaches Celery's logs, and a call expires by the clock of Redis alone. The queue in the
site stays the record of what is to be done, so a message may be lost or repeated.
"""

from collective.feedfiller.errors import Postponed

# The environment variable that holds the address of Redis.
BROKER = "FEEDFILLER_BROKER"


class Unanswered(Postponed):
    """Redis is away, or no Celery worker has taken the call. That is not the page's fault."""
