"""Local copies of an item's images."""
