"""Choosing, pricing and calling language models."""
