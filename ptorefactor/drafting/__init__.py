"""Drafts a rules file from a few typical names."""
