"""Tokens, terms, passages, embeddings and redaction."""
