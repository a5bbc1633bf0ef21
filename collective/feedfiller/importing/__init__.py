"""Imports in a site: the file that waits, and how far it has come."""
