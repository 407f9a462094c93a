"""What `demo` shows of each pack."""
