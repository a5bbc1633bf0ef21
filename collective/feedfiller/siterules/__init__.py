"""Site rules in a Plone site: their store, their health, and what the rule editor asks for."""
