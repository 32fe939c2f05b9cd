"""The rules' surfaces, applied to the facts of one snapshot."""
