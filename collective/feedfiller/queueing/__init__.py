"""The record of pending work, and how to add to it."""
