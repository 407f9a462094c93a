"""A case's whole file, as one archive for an examiner."""
