"""Verifies ledgers, and reads and writes checkpoint files."""
