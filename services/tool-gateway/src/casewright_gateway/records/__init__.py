"""Versioned records and files, and the ways in which they change."""
