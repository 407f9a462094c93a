"""Finds the passages of articles that answer a question."""
