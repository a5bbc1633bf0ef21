"""The site rules of a Plone site: the flayers they give, their health, and learning them."""
