"""Turns a plan request into a proposal. It has no state and no database."""
