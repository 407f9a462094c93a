"""A handler's word on what a ticket is about. The classifier learns from it too."""

from collections.abc import Sequence

from casewright_contracts.rulings import (
    FOR_EVERY_PACK,
    RULINGS,
    Choices,
    NewRuling,
    Ruled,
    RulingField,
    RulingLog,
    RulingRefused,
    of_kind,
)
from casewright_contracts.tools import Rulebook, Scope
from casewright_contracts.values import Json
from casewright_documents.classifier import CHARACTERS_MAX
from casewright_intake.words import snake_case
from casewright_support.tools.gist import gists
from casewright_support.tools.learning import Example
from casewright_support.tools.records import ticket_of
from casewright_support.types.matters import LABELS, MATTER_FIELD, Matter

LESSONS_MAX = 1000

_CORRECTED = "corrected"
"""The lookup key of the rulings that teach."""


async def lessons(scope: Scope) -> list[Example]:
    """The latest corrections of the tenant's tickets, oldest first."""
    logs = reversed(await scope.recent(RULINGS, LESSONS_MAX, _CORRECTED))
    made = (of_kind(RulingLog.model_validate(log.body).standing, "set_field") for log in logs)
    return [(r.then["text"], r.value) for r in made if r and r.value and r.then.get("text")]


def _apply(body: Json, rulings: Sequence[Ruled]) -> Json:
    ruling = of_kind(rulings, "set_field")
    return body | {MATTER_FIELD: ruling.value} if ruling else body


async def _choices(scope: Scope) -> Choices:
    log = await scope.get(RULINGS, scope.case_id)
    ruling = of_kind(RulingLog.model_validate(log.body if log else {}).standing, "set_field")
    field = RulingField(
        name=MATTER_FIELD,
        label="What it is about",
        value=ruling.value if ruling else None,
        imported=None,
        options={matter.value: label[0].upper() + label[1:] for matter, label in LABELS.items()},
    )
    return Choices(fields=(field,))


async def _check(scope: Scope, new: NewRuling) -> Json:
    if new.kind != "set_field" or snake_case(new.field or "") != MATTER_FIELD:
        others = ", ".join(FOR_EVERY_PACK)
        raise RulingRefused(f"A ticket takes set_field for its `{MATTER_FIELD}`, and {others}.")
    matter = snake_case(new.value or "")
    if matter not in list(Matter):
        raise RulingRefused(f"'{new.value}' is no matter. Name one of: {', '.join(Matter)}.")
    text = next(iter(gists(await ticket_of(scope))), "")
    return {"field": MATTER_FIELD, "value": matter, "then": {"text": text[:CHARACTERS_MAX]}}


RULEBOOK = Rulebook(
    apply=_apply,
    choices=_choices,
    check=_check,
    keys=lambda body: [_CORRECTED] if body.get(MATTER_FIELD) else [],
)
