"""The data that the rules, the planners and the tools pass to each other."""
