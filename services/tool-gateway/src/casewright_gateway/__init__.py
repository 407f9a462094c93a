"""The tool-gateway: it owns the records, runs the reads, and alone causes effects."""
