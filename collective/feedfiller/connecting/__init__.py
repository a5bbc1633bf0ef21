"""Connectors in a Plone site: their store, their polls, and what the builder asks for."""
