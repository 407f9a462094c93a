"""The people who review: their accounts, and how they sign in."""
