"""Turns results, outcomes and ids into what the templates show."""
