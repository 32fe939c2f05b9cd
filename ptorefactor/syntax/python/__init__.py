"""Python: its strings and constants, and where its names come from."""
