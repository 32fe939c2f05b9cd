"""Where a name is used, and what belongs to it."""
