"""Codemods read an inventory and return a plan. None of them touches a file."""
