"""Runs the checks, caches their findings, and says which are new."""
