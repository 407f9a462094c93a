"""A case's files for people: what they are, their pages, corrections, and the case's past."""
