"""Planners that a model drives, for any pack. All of it is pure."""
