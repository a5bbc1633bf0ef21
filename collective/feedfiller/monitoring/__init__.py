"""How a site is doing, for the control panel, the Feeds page and their REST services."""
