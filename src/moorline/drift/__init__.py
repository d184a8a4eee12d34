"""Topic shifts."""
