"""Connectors in a site: their table, builder and health."""
