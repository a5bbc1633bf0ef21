"""A press review: the triage of a folder's stories, and the digests that are mailed from it."""
