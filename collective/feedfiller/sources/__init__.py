"""Bytes to entries. Nothing here imports Plone."""
