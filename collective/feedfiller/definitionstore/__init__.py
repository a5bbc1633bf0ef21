"""Stores a site's rules and connectors, with their versions, subscriptions and health.

All is plain data in an annotation of the site, and stays there after an uninstall.
"""
