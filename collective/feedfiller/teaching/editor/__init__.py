"""The page on which a manager teaches a site by clicking on it."""
