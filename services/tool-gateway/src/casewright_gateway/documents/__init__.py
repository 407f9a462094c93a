"""Reads each file once, when it arrives, and keeps what it says."""
