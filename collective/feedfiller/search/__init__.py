"""Finding items: by a filter, in a collection or through a feed."""
