"""Plans, and the one transaction that writes them."""
