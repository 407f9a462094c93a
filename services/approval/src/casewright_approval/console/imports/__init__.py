"""The pages on which a desk imports its cases."""
