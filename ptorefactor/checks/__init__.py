"""Checks read an inventory and return findings. Each module is one family of rules."""
