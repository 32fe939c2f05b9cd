"""Plumbing and plain values that every layer shares."""
