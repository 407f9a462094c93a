"""Fault campaigns on a real stack. See tests/campaigns/README.md."""
