"""Embedders: the default model, any function, and the cache in front of them."""
