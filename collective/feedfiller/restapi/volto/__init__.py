"""Shows and edits items and folders in a stock Volto, with no front-end add-on."""
