"""The commands and the local stack: the only place that wires services and packs together."""
