"""The public page behind the link in a letter."""
