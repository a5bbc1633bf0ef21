"""Fetching and flaying put together, the same for the site and the command line."""
