"""Scoring and A/B runs."""
