"""The pages for connectors: their table and the builder."""
