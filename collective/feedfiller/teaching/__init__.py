"""Site rules in a Plone site.

`shelves` keeps, shares and watches named TOML documents of any kind, and `picker` lets a manager
click on a stored page. The rest is about rules: `rules` is their shelf, `health` watches them,
`refilling` redoes a site's items, and `editor` and `views` are the pages that write them.
"""
