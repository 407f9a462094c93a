"""Pure functions that planners decide with, and that the verifier holds them to."""
