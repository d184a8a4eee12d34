"""Where the passages that a message may need come from."""
