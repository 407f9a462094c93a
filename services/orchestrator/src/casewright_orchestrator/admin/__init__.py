"""What administrators and auditors do: stop runs, sign checkpoints and erase cases."""
