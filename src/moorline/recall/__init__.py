"""The index and the ranker."""
