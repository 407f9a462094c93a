"""Runs and their ledgers in PostgreSQL."""
