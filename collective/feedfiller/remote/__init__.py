"""Fetching and flaying on Celery workers. Nothing here imports Plone.

A call is a pair of Redis lists, and a Celery task that holds only their name. So no address or
password reaches Celery's logs, and a call expires by the clock of Redis alone. The queue in the
site stays the record of what is to be done, so a message may be lost or repeated.
"""

# The environment variable that holds the address of Redis.
BROKER = "FEEDFILLER_BROKER"
