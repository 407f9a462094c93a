"""Fault campaigns on a real stack. See docs/campaigns.md."""
