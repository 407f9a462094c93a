"""Uploads a desk folder, and investigates its cases."""
