"""The rules of a run, with no clock, randomness or I/O. Start reading at `decide`."""
