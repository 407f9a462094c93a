"""The stages of planners: their evidence, their gates, and the runs that shadow live ones."""
