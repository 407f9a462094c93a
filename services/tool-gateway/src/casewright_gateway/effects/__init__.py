"""Approved actions, from their recorded intent to their outcome."""
