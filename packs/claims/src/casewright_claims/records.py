"""The records that the importer writes and the tools read, beside cases and files."""

from casewright_claims.claim import Receipt
from casewright_claims.letter import Template
from casewright_claims.policy import PolicyVersion
from casewright_contracts.values import Frozen

POLICY = "policy"
"""A `Policy`, under its id in lower case."""

RECEIPTS = "receipts"
"""A `ReceiptLog`, under its case's id."""

DESK = "desk"
SETTINGS = "settings"
"""The id of the one `DESK` record, a `DeskSettings`."""


class Policy(Frozen):
    versions: tuple[PolicyVersion, ...] = ()


class ReceiptLog(Frozen):
    entries: tuple[Receipt, ...] = ()


class DeskSettings(Frozen):
    notice: Template | None = None
