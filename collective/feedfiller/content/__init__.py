"""The folder, the item, the behavior, and what they store."""
