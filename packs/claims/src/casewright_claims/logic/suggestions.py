"""A ruling that a model suggests must bear on what holds the case up, and quote its source."""

from collections.abc import Iterator, Sequence
from datetime import date

from casewright_claims.logic.judgements import pages_read
from casewright_claims.types.claim import Claim
from casewright_claims.types.files import is_quoted, is_telling
from casewright_claims.types.policy import PolicyVersion
from casewright_claims.types.result import ChecklistItem
from casewright_claims.types.text import listing
from casewright_contracts.judgements import SuggestedKind, Suggestion
from casewright_contracts.observations import Observation
from casewright_contracts.observed import Observed
from casewright_contracts.values import canonical

Subjects = dict[SuggestedKind, Sequence[str]]
"""What each kind of ruling may be about."""


def desks_answers(seen: Observed) -> list[Observation]:
    """Those of the desk's own tools."""
    theirs = {tool.name for tool in seen.opened.tools}
    return [each for each in seen.all if each.call.tool in theirs and each.output]


def about_duplicates(case_ids: Sequence[str]) -> Subjects:
    return {"not_duplicate": case_ids, "close": case_ids}


def about_documents(
    claim: Claim, policy: PolicyVersion | None, checklist: Sequence[ChecklistItem]
) -> Subjects:
    open_ = [item.code for item in checklist if item.state in ("conflicting", "undetermined")]
    blank = policy.blank_fields(claim) if policy else ["incident_date"] * (not claim.incident_date)
    return {"accept": open_, "refuse": open_, "set_field": blank}


def tool_with(quote: str, seen: Observed) -> str | None:
    said = (each for each in desks_answers(seen) if is_quoted(quote, canonical(each.output)))
    return next((each.call.tool for each in said), None)


def suggestion_faults(suggested: Suggestion, subjects: Subjects, seen: Observed) -> Iterator[str]:
    if suggested.about not in (open_ := subjects.get(suggested.kind, ())):
        mend = f"It can be about {listing(open_, 'or')}." if open_ else "Leave the suggestion out."
        yield f"The ruling {suggested.kind} on '{suggested.about}' settles nothing here. {mend}"
    if suggested.kind == "set_field" and not _fits(suggested.about, suggested.value or ""):
        yield "Give the field's value, and a date as YYYY-MM-DD."
    if suggested.sha256:
        text = pages_read(seen).get((suggested.sha256, suggested.page or 0), "")
        is_there = is_quoted(suggested.quote, text)
    else:
        is_there = tool_with(suggested.quote, seen) == suggested.source
    if not (is_there and is_telling(suggested.quote)):
        yield "A suggestion must quote a few words, exactly, from a page or a tool's answer."


def _fits(field: str, value: str) -> bool:
    try:
        return bool(date.fromisoformat(value) if field == "incident_date" else value)
    except ValueError:
        return False
