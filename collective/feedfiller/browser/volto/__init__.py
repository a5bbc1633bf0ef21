"""The HTML that Volto shows in the blocks of items and folders."""
