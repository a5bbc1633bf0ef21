"""URL to response. Nothing here imports Plone."""
