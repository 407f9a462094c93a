"""The test suite, the simulation and the fault campaigns."""
