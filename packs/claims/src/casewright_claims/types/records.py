"""The records that the importer writes and the tools read, beside cases and files."""

from collections.abc import Iterable

from pydantic import Field

from casewright_claims.logic.letter import Template
from casewright_claims.logic.wording import DeskWording
from casewright_claims.types.claim import Receipt
from casewright_claims.types.policy import PolicyVersion, Requirement
from casewright_claims.types.text import bare
from casewright_contracts.schedules import Schedule
from casewright_contracts.values import Frozen
from casewright_documents.model import BUILT_IN, DateOrder, OwnField

_BUILT_IN_SPELLED = {bare(code): code for code in BUILT_IN}


class DeskType(Frozen):
    code: str
    names: tuple[str, ...] = ()
    description: str = ""
    examples: tuple[str, ...] = ()
    """The hashes of its example files."""
    fields: tuple[OwnField, ...] = Field(default=(), exclude_if=lambda fields: not fields)


def types_of(
    requirements: Iterable[Requirement], own: Iterable[DeskType] = ()
) -> tuple[DeskType, ...]:
    """One type for each code, with its examples from `own`; and the rest of `own`."""
    types: dict[str, DeskType] = {}
    for each in requirements:
        key = bare(each.code)
        known = types.get(key) or DeskType(code=_BUILT_IN_SPELLED.get(key, each.code))
        names = tuple(dict.fromkeys([*known.names, each.name, *each.aliases]))
        description = known.description or each.description
        fields = tuple({field.name: field for field in (*each.fields, *known.fields)}.values())
        types[key] = DeskType(code=known.code, names=names, description=description, fields=fields)
    for taught in own:
        known = types.get(bare(taught.code), taught)
        lent = {"description": known.description or taught.description, "examples": taught.examples}
        types[bare(taught.code)] = known.model_copy(update=lent)
    return tuple(types[key] for key in sorted(types))


POLICY = "policy"
"""A `Policy`, under its id in lower case."""

RECEIPTS = "receipts"
"""A `ReceiptLog`, under its case's id."""

DESK = "desk"
SETTINGS = "settings"
"""The id of the one `DESK` record, a `DeskSettings`."""

ID_SHAPE = "id_shape"
ALL = "all"
"""The lookup key of the `ID_SHAPE` records: an empty one for each shape that case ids have.

No tool looks it up, but stored approvals did, and would go stale without it."""


class Policy(Frozen):
    versions: tuple[PolicyVersion, ...] = ()


class ReceiptLog(Frozen):
    entries: tuple[Receipt, ...] = ()


class DeskSettings(Frozen):
    notice: Template | None = None
    wording: DeskWording = Field(default=DeskWording(), exclude_if=lambda given: not given)
    types: tuple[DeskType, ...] = Field(default=(), exclude_if=lambda types: not types)
    dates: DateOrder | None = Field(default=None, exclude_if=lambda given: given is None)
    follow_up: Schedule | None = Field(default=None, exclude_if=lambda given: given is None)
