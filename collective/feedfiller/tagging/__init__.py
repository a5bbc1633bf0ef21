"""Tags and topics: those of the feed, those that a folder gives, and an editor's."""
