"""The `add` command."""
