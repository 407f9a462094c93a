"""Signing in and out, and a reviewer's own account."""
