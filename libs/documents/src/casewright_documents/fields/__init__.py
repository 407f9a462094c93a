"""Reads what a document says: its dates, its total, and whom and what it is about."""
