"""Measures planners against golden cases, as a client of the public API."""
