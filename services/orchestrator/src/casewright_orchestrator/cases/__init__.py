"""Each case's state between its runs: how it is stored, listed and announced."""
