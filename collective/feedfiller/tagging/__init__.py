"""What a folder's settings and Plone's content rules do with a filled item."""
