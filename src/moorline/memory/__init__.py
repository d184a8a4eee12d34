"""Background work: the task, facts, summaries and topics."""
