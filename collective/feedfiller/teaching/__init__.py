"""Site rules in a site: their table, editor, health and sharing."""
