"""A seeded simulation of the whole system: docs/simulation.md."""
