"""Taking items out of a site."""
