"""rename and revert."""
