"""The pages for topics, trends and imports."""
