"""Each kind of background work."""
