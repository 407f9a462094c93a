"""The `approval` log records approval rules in full, and changes to reviewers' accounts.

Those include each password that is set and each sign-in link that is made. It is sealed with
`CASEWRIGHT_KEY_PROOF`.
"""

from casewright_runtime.changes import ChangeLog

CHANGES = ChangeLog("approval")
