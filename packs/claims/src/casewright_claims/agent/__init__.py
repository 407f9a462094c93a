"""The claims agent: what a model is told, what it is shown, and what it may conclude."""
