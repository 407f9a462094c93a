"""Turns a folder, settings or one case into changes to the records."""
