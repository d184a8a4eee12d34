"""Nodes, edges, and what is visible from a focus."""
