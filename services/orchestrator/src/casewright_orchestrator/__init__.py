"""Owns runs: the `decide` core, and the storage, timers and routes around it."""
