"""What plone.restapi needs to know of folders and items."""
