"""What the tools make of a case's files."""
