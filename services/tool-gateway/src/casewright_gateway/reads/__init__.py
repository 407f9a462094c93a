"""Tool calls, which read records and change nothing."""
