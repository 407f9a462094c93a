"""Fields of a result that get a layout of their own, in whichever pack they have this shape."""

from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from casewright_contracts.case_files import Sighting
from casewright_contracts.comparisons import Check, CheckedPage, by_page
from casewright_contracts.judgements import Judgement, Suggestion
from casewright_contracts.values import Frozen, Json

Shape = TypeVar("Shape")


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


CHECKLIST = TypeAdapter(tuple[Line, ...])
FILES = TypeAdapter(tuple[File, ...])
ASSESSMENT = TypeAdapter(Assessment)
JUDGEMENTS = TypeAdapter(tuple[Judgement, ...])
SUGGESTION = TypeAdapter(Suggestion)
TEXT = TypeAdapter(str)
TEXTS = TypeAdapter(tuple[str, ...])
NOT_SHOWN = frozenset({"case_noun"})
"""These only choose the words of other fields."""


def take(fields: Json, name: str, shape: TypeAdapter[Shape]) -> Shape | None:
    """Removes the field if it fits. One that does not stays, to be shown as labelled text."""
    try:
        value = shape.validate_python(fields.get(name))
    except ValidationError:
        return None
    del fields[name]
    return value


def repeats(value: Any, checklist: tuple[Line, ...]) -> bool:
    """Whether a field only lists some of the checklist's lines again."""
    lines = [{"code": line.code, "name": line.name} for line in checklist]
    return isinstance(value, list) and all(each in lines for each in value)
