"""Definitions as files: reading, packing and syncing them. Nothing here imports Plone.

A *definition* is a named TOML document, such as a rule or a connector.
"""
