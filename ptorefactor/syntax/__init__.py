"""One reader per language: bytes in, facts with byte offsets out. Parsers load on first use."""
