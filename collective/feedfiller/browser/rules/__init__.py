"""The pages for site rules: their table, the editor, repairs and refills."""
