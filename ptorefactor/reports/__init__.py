"""Findings, plans and references in each output format."""
