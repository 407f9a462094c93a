"""The fields of a result that the console, the commands and the reports lay out by themselves.

Any pack chooses such a layout by giving its result a field of that name and shape.
"""

from typing import Any

from pydantic import ValidationError

from casewright_contracts.case_files import Sighting
from casewright_contracts.comparisons import Check, CheckedPage, by_page
from casewright_contracts.judgements import Judgement, Suggestion
from casewright_contracts.runs import Result
from casewright_contracts.values import Frozen, Json


class Line(Frozen, extra="forbid"):
    code: str | None = None
    name: str
    state: str
    reason: str | None = ""
    """None if it is restricted."""
    file: str | None = None
    page: int | None = None
    request: str | None = None
    checks: tuple[Check, ...] = ()

    @property
    def pages(self) -> list[CheckedPage]:
        return by_page(self.checks)


class File(Frozen):
    name: str
    sha256: str
    readable: bool = True
    reason: str | None = None
    documents: tuple[Sighting, ...]


class Assessment(Frozen):
    status: str
    rationale: str
    citations: tuple[str, ...]
    missing_information: tuple[str, ...] = ()
    confidence: str | None = None


class ResultParts(Frozen):
    checklist: tuple[Line, ...] = ()
    files: tuple[File, ...] = ()
    cautions: tuple[str, ...] = ()
    escalation: Assessment | None = None
    judgements: tuple[Judgement, ...] = ()
    if_confirmed: str | None = None
    """The decision that waits for a person to confirm the judgements."""
    suggested_ruling: Suggestion | None = None
    model_says: str | None = None
    case_noun: str | None = None
    """It only chooses the words of other fields."""


def parts_of(result: Json) -> ResultParts:
    """A field of another shape is left out."""
    try:
        return ResultParts.model_validate(result)
    except ValidationError as error:
        unfit = {fault["loc"][0] for fault in error.errors()}
        return ResultParts.model_validate({k: v for k, v in result.items() if k not in unfit})


def other_fields(result: Json, parts: ResultParts) -> Json:
    """Those of the pack's fields that no part shows. They are shown as labelled text."""
    shown = {*Result.model_fields, *parts.model_fields_set}
    return {k: v for k, v in result.items() if k not in shown and not _repeats(v, parts.checklist)}


def _repeats(value: Any, checklist: tuple[Line, ...]) -> bool:
    """Whether a field only lists some of the checklist's lines again."""
    lines = [{"code": line.code, "name": line.name} for line in checklist]
    return isinstance(value, list) and all(each in lines for each in value)
