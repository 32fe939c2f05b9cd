"""The bytes of the work tree, the index or a commit, and what readers make of them."""
