"""The types of document to look for in files, as a desk describes them."""

from collections.abc import Iterable

from casewright_claims.policy import Requirement
from casewright_claims.spelling import bare
from casewright_contracts.values import Frozen

BUILT_IN = (
    "LOSS_STATEMENT",
    "IDENTITY_DOCUMENT",
    "ACCIDENT_CERTIFICATE",
    "REPAIR_ESTIMATE",
    "MEDICAL_REPORT",
    "INVOICE",
)
_BUILT_IN_SPELLED = {bare(code): code for code in BUILT_IN}


class DeskType(Frozen):
    code: str
    names: tuple[str, ...] = ()
    description: str = ""
    examples: tuple[str, ...] = ()
    """The hashes of its example files."""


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
        types[key] = DeskType(code=known.code, names=names, description=description)
    for taught in own:
        known = types.get(bare(taught.code), taught)
        lent = {"description": known.description or taught.description, "examples": taught.examples}
        types[bare(taught.code)] = known.model_copy(update=lent)
    return tuple(types[key] for key in sorted(types))
