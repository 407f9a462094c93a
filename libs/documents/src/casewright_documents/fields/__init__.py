"""Reads what a document says: its dates, its total, and whom and what it is about.

The words of each language are in `languages/`, and the fields of each type in `types.yaml`.
"""

from casewright_documents.fields.reader import read_fields

__all__ = ["read_fields"]
