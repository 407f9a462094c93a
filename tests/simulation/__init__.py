"""A seeded simulation of the whole system: tests/simulation/README.md."""
