"""The approval service: holds an action until a person decides on it, or its time runs out."""
