project = "collective.feedfiller"
exclude_patterns = ["_build"]
