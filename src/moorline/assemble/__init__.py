"""From visible nodes to a prompt and its trace."""
