"""Turns a claims desk folder into records."""
