"""Starts runs, and brings each event to `decide`. Start reading at `engine`."""
