"""The records that the importer writes and the tools read, beside cases and files."""

from pydantic import Field

from casewright_claims.claim import Receipt
from casewright_claims.document_types import DeskType
from casewright_claims.letter import Template
from casewright_claims.policy import PolicyVersion
from casewright_contracts.schedules import Schedule
from casewright_contracts.values import Frozen

POLICY = "policy"
"""A `Policy`, under its id in lower case."""

RECEIPTS = "receipts"
"""A `ReceiptLog`, under its case's id."""

DESK = "desk"
SETTINGS = "settings"
"""The id of the one `DESK` record, a `DeskSettings`."""

ID_SHAPE = "id_shape"
ALL = "all"
"""The lookup key of the `ID_SHAPE` records: an empty one for each shape that case ids have."""


class Policy(Frozen):
    versions: tuple[PolicyVersion, ...] = ()


class ReceiptLog(Frozen):
    entries: tuple[Receipt, ...] = ()


class DeskSettings(Frozen):
    notice: Template | None = None
    types: tuple[DeskType, ...] = Field(default=(), exclude_if=lambda types: not types)
    follow_up: Schedule | None = Field(default=None, exclude_if=lambda given: given is None)
