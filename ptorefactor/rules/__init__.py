"""The rules file: its schema, and how it is loaded and validated."""
