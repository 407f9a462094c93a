"""Turning a support desk folder into records."""
