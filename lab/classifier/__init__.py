"""A user's network in a classifier core: sizing it for a board, running it, and bringing it home."""
