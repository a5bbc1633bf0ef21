"""Fetching and flaying on Celery workers. Nothing here imports Plone.

A call is a Celery task, and its answer comes back on a Redis list of its own. The queue in the site
stays the record of what is to be done, so a message may be lost or repeated.
"""

# The environment variable that holds the address of Redis.
BROKER = "FEEDFILLER_BROKER"
