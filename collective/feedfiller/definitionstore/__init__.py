"""A site's *definitions* of one kind, such as its rules: named TOML documents.

To give another kind the same table, versions, files, sharing and health:

1. Make a `Kind`, and register it as an `IKind` utility under its name. That alone brings
   subscriptions, the GenericSetup step (the folder feedfiller/NAME of a profile) and `Shelf(kind)`.
2. Subclass `views.ShelfPage`, `views.Published` and `rest.ShelfService` with `kind = YOURS`, and
   register them as @@feedfiller-NAME, @@feedfiller-published-NAME and @feedfiller-NAME. The rules'
   registrations in ../configure.zcml are the model.
3. Read `Shelf(kind).in_use()`, which is cached until any process changes the shelf.
4. Tell `Watch(kind).record(...)` how each use went. `Watch(kind).broken()` gives the flagged ones.

All is kept as plain data in an annotation of the site, and stays there after an uninstall.
"""
