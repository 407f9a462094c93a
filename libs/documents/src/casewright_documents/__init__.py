"""Splits a file's text into documents, gives each a type, and reads its fields."""
