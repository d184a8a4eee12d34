"""Sessions held in memory, in step with the store: graphs, indexes and edits."""
