"""The reviewers' console: pages rendered here, which load nothing from other hosts."""
