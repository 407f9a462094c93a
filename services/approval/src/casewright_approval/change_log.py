"""The log of changes to rules and reviewers, and of erasures and retention."""

from casewright_runtime.changes import ChangeLog

CHANGES = ChangeLog("approval")
