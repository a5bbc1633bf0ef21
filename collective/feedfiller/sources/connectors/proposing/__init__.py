"""Working out a connector from a listing page: by a click, or with none."""
