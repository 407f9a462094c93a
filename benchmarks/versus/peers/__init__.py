"""The peers, from their published packages, in an environment of their own."""
