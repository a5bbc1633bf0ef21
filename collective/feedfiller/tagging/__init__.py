"""Tags: those of the feed, those that a folder gives for the full text, and an editor's."""
