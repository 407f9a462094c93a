"""Reads a desk's letterhead, logo and reminder schedule."""
