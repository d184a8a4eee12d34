"""The pipeline that every door runs, from a request to a stored reply."""
