"""Telling from a file's text which documents it holds, and whether each one counts."""

from casewright_claims.recognition.files import recognise, warm_up
from casewright_claims.recognition.results import OTHER, DocumentType, Recognised, Verdict

__all__ = ["OTHER", "DocumentType", "Recognised", "Verdict", "recognise", "warm_up"]
