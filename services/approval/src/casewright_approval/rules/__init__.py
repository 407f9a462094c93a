"""A tenant's approval rules: what they say, whom they entitle, and where they are kept."""
