"""How the cases of an import stand to those that are stored."""

from collections.abc import Collection, Iterator, Mapping

from casewright_claims.tools.importer.cases import STATUS_AS_WRITTEN
from casewright_claims.tools.importer.conditions import fact_text
from casewright_claims.tools.importer.settings import Settings
from casewright_claims.types.claim import OWN_FIELDS, Claim
from casewright_claims.types.text import listing, one_line
from casewright_contracts.tools import CASE, Stored
from casewright_intake.columns import Column
from casewright_intake.table_parsing.cells import type_cells

_VALUE_CHARS_MAX = 80


def differences(before: Claim, after: Claim) -> list[str]:
    old, new = _in_words(before), _in_words(after)
    return [
        f"{name.replace('_', ' ')}: {old.get(name, '(blank)')} → {new.get(name, '(blank)')}"
        for name in dict.fromkeys([*old, *new])
        if old.get(name) != new.get(name)
    ]


def stored_claims(stored: Stored, ids: Collection[str]) -> dict[str, Claim]:
    return {key: Claim.model_validate(body) for key, body in stored.bodies(CASE, ids).items()}


def newly_typed(before: Settings, after: Settings) -> list[Column]:
    """The facts that a condition now compares as numbers, dates, or yes and no."""
    return [
        Column(field, kind, money=field == "amount")
        for field, kind in after.policies.kinds.items()
        if field not in OWN_FIELDS and kind not in ("text", before.policies.kinds.get(field))
    ]


def retype(
    claims: dict[str, Claim], columns: Collection[Column], settings: Settings
) -> Iterator[str]:
    """Respells those facts in place, as the next import would. Yields warnings."""
    for column in columns:
        cells = {key: c.facts[column.name] for key, c in claims.items() if column.name in c.facts}
        typed = type_cells(column, list(cells.values()), range(len(cells)), settings.layout)
        for key, cell in cells.items():
            if cell in typed.values:
                facts = claims[key].facts | {column.name: fact_text(typed.values[cell])}
                claims[key] = claims[key].model_copy(update={"facts": facts})
        if unread := [key for key, cell in cells.items() if cell not in typed.values]:
            yield (
                f"A condition now tests `{column.name}`, which cannot be read as {column.kind} in"
                f" {listing(unread)}. Correct it in the table of cases, and import that again."
            )


def _in_words(claim: Claim) -> Mapping[str, str]:
    fields = claim.in_desk_words()
    facts = fields.pop("facts")
    fields["status"] = facts.pop(STATUS_AS_WRITTEN, fields["status"])
    fields["received_documents"] = "; ".join(claim.received_documents)
    return {k: one_line(v)[:_VALUE_CHARS_MAX] for k, v in (fields | facts).items() if v}
