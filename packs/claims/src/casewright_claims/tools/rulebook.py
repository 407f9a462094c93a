"""What a ruling on a claim may name, and whether a new one makes sense."""

import re
from datetime import date
from typing import Literal

from pydantic import ValidationError

from casewright_claims.logic.letter import key_of
from casewright_claims.logic.policy_choice import choose_version
from casewright_claims.logic.wording import LANGUAGE, OTHER_FIELDS, Wording
from casewright_claims.tools.applied_rulings import alike, apply, claim_of, versions_of
from casewright_claims.types import records
from casewright_claims.types.claim import Claim
from casewright_claims.types.policy import PolicyVersion, Requirement
from casewright_claims.types.text import bare, listing, one_line
from casewright_contracts.effects import Mail
from casewright_contracts.rulings import Choices, NewRuling, RulingField, RulingRefused
from casewright_contracts.tools import CASE, FILE, Rulebook, Scope
from casewright_contracts.values import Json
from casewright_intake.words import snake_case

_Kind = Literal["text", "date", "decimal", "boolean", "email"]

_ANSWERS = {"yes": "true", "true": "true", "no": "false", "false": "false"}
# With three digits after the point, it could be a thousand.
_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,2})?")
_FORMS = {
    "date": "a date, written as 2027-01-31",
    "decimal": "a number with no thousands separator, such as 1800.50",
    "boolean": "yes or no",
    "email": "one address, such as name@example.com",
}


async def choices(scope: Scope) -> Choices:
    claim = await claim_of(scope)
    required, governed = await _requirements(scope, claim)
    return Choices(
        fields=await _fields(scope, claim, required, governed=governed),
        documents={each.code: each.name for each in reversed(required)},
        alike=tuple(each.id for each in await alike(scope, claim)),
    )


async def check(scope: Scope, new: NewRuling) -> Json:
    claim = await claim_of(scope)
    if new.kind == "not_duplicate":
        others = [each.id for each in await alike(scope, claim)]
        if cases := [new.other_case] if new.other_case else others:
            return {"then": {"cases": cases}}
        raise RulingRefused("No other case looks like this one now.")
    required, governed = await _requirements(scope, claim)
    if new.field and new.value:
        fields = await _fields(scope, claim, required, governed=governed)
        for field in fields:
            if bare(new.field) in (bare(field.name), bare(field.label)):
                return {"field": field.name, "value": _spelled(one_line(new.value), field)}
        names = ", ".join(each.name for each in fields)
        raise RulingRefused(f"The case has no field '{new.field}' to set. It has: {names}.")
    for each in required:
        if bare(new.document or "") in each.spellings:
            then = await _held(scope, claim, each) if new.kind == "refuse" else {}
            return {"document": each.code, "then": then}
    names = listing(dict.fromkeys(each.code for each in required)) or "none"
    raise RulingRefused(f"The case's policy has no document '{new.document}'. It has {names}.")


async def _held(scope: Scope, claim: Claim, requirement: Requirement) -> Json:
    """A refusal is about what has come so far, and not about what comes later."""
    return {
        "files": [each.body["sha256"][:16] for each in await scope.find(FILE, scope.case_id)],
        "listed": any(bare(name) in requirement.spellings for name in claim.received_documents),
    }


async def _requirements(scope: Scope, claim: Claim) -> tuple[list[Requirement], bool]:
    """Of the version that governs the case and True, or else of all."""
    versions, day = await versions_of(scope, claim), claim.incident_date
    chosen = choose_version(claim, day, versions) if day else None
    if isinstance(chosen, PolicyVersion):
        return list(chosen.required_documents), True
    return [each for version in versions for each in version.required_documents], False


async def _fields(
    scope: Scope, claim: Claim, required: list[Requirement], *, governed: bool
) -> tuple[RulingField, ...]:
    record = await scope.get(CASE, scope.case_id)
    imported = Claim.model_validate(record.body) if record else claim
    conditions = [condition for each in required for condition in each.when]
    labels = {
        "claimant": "name",
        "claimant_email": "email",
        "incident_date": claim.date_name,
        "insured_ref": claim.reference_name,
        "policy_id": "policy",
        "policy_version": "policy version",
        "region": "region",
    }
    kinds: dict[str, _Kind] = {each.field: each.kind for each in conditions}
    kinds |= {"incident_date": "date", "claimant_email": "email"}
    needed = {each.field for each in conditions if governed and each.holds(claim) is None}
    if claim.incident_date is None:
        needed.add("incident_date")
    elif not governed:
        needed |= {"incident_date", "policy_id", "policy_version", "region"}
    if not _is_address(claim.claimant_email or ""):
        needed.add("claimant_email")
    blanks = await _blank_in_letter(scope, claim, [*labels, *kinds])
    needed.update(blanks)
    return tuple(
        RulingField(
            name=name,
            label=labels.get(name, name.replace("_", " ")).capitalize(),
            kind=kinds.get(name, "text"),
            value=claim.fact(name),
            imported=imported.fact(name),
            needed=name in needed,
        )
        for name in dict.fromkeys([*labels, *kinds, *claim.facts, *blanks, LANGUAGE])
        if name not in ("case_id", "status")
    )


async def _blank_in_letter(scope: Scope, claim: Claim, known: list[str]) -> list[str]:
    desk = await scope.get(records.DESK, records.SETTINGS)
    own = records.DeskSettings.model_validate(desk.body if desk else {})
    versions, day = await versions_of(scope, claim), claim.incident_date
    chosen = choose_version(claim, day, versions) if day else None
    policy = chosen if isinstance(chosen, PolicyVersion) else None
    fields = {key_of(name): OTHER_FIELDS.get(name, name) for name in (*known, *OTHER_FIELDS)}
    blanks = Wording(claim, policy, own.wording, own.notice).blanks
    return [fields.get(key_of(each)) or snake_case(each) for each in blanks]


def _spelled(value: str, field: RulingField) -> str:
    try:
        if field.kind == "date":
            return date.fromisoformat(value).isoformat()
        if field.kind == "boolean":
            return _ANSWERS[value.casefold()]
    except (ValueError, KeyError):
        pass
    else:
        is_number = field.kind == "decimal" and _NUMBER.fullmatch(value)
        if field.kind == "text" or is_number or (field.kind == "email" and _is_address(value)):
            return value
    raise RulingRefused(f"{field.label} must be {_FORMS.get(field.kind, 'filled in')}.")


def _is_address(text: str) -> bool:
    try:
        return bool(Mail(to=text, subject="-", body=""))
    except ValidationError:
        return False


def _keys(body: Json) -> list[str]:
    key = Claim.model_validate(body).duplicate_key
    return [key] if key else []


RULEBOOK = Rulebook(apply, choices, check, _keys)
