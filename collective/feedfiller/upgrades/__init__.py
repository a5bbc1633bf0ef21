"""Brings what earlier releases stored up to the current format."""
