"""The pages and actions of the classic user interface."""
