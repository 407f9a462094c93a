"""Plays stored runs through `decide` and the planners again, with no model and no tool."""
