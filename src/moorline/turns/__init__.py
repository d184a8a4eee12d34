"""One turn, from the caller's arguments to a stored reply."""
