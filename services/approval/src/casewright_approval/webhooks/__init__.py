"""Web hooks: those that announce an approval, and the one by which another system decides."""
