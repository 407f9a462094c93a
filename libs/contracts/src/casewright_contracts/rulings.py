"""A ruling is a person's word on a case. It outlives imports, and every planner obeys and cites it.

Of several about one document or field, the latest applies. Its reason is hidden from those who may
not open all of the case's files. To accept or refuse a document, a person needs the clearance for
the files that hold it.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from casewright_contracts.values import Frozen, Id, Json

# The kind of record that holds a case's `RulingLog`, under the case's id.
RULINGS = "rulings"

RULINGS_MAX = 100
"""The most that one case can have."""

Kind = Literal[
    "close",
    "reopen",
    "do_not_contact",
    "ask_again",
    "not_duplicate",
    "accept",
    "refuse",
    "waive",
    "set_field",
    "undo",
]
FOR_EVERY_PACK: tuple[Kind, ...] = ("close", "reopen", "do_not_contact", "ask_again", "undo")
"""`close`, `reopen`, `do_not_contact`, `ask_again` and `undo` work for every pack. The other kinds
need the pack's `Tools.rulebook`."""

_NEEDS = {
    "accept": ("document",),
    "refuse": ("document",),
    "waive": ("document",),
    "set_field": ("field", "value"),
    "undo": ("undoes",),
}
_MAY_HAVE = {"close": ("other_case",), "not_duplicate": ("other_case",), "refuse": ("message",)}

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]


class RulingRefused(Exception):
    """The message says why, and what to do."""


class _Said(Frozen):
    kind: Kind
    """What is decided. `reopen` overrules an export that had closed the case, but not a later
    one."""
    document: Id | None = Field(default=None, description="A required document's code or name.")
    """For `accept`, `refuse` and `waive`: a required document's code or name."""
    field: Id | None = None
    """For `set_field`: the field's name."""
    value: Words | None = None
    """For `set_field`. Write a date as `2027-01-31`, and a number with no thousands separator."""
    other_case: Id | None = Field(
        default=None,
        description="The case that this one repeats, or does not. Without it, `not_duplicate` "
        "is about all that look alike now.",
    )
    message: Words | None = Field(default=None, description="What a letter says of a refusal.")
    undoes: int | None = Field(default=None, description="The number of an earlier ruling.")


class NewRuling(_Said, extra="forbid"):
    reason: Words = Field(description="Why. It is for the record, and no letter or model gets it.")

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        needed = _NEEDS.get(self.kind, ())
        allowed = {"kind", *needed, *_MAY_HAVE.get(self.kind, ())}
        for name in _Said.model_fields:
            if name in needed and getattr(self, name) is None:
                raise ValueError(f"`{self.kind}` needs `{name}`")
            if name not in allowed and getattr(self, name) is not None:
                raise ValueError(f"`{self.kind}` takes no `{name}`")
        return self


class Ruled(_Said):
    """A ruling as planners see it. Its reason may tell what a restricted file says."""

    number: int
    by: str
    at: datetime
    then: Json = Field(default_factory=dict, description="What the case held when it was made.")

    @property
    def subject(self) -> tuple[object, ...]:
        """Of the rulings on one subject, the latest stands."""
        if self.kind in ("close", "reopen"):
            return ("status",)
        if self.kind == "not_duplicate":
            return self.kind, *self.then.get("cases", ())
        return ("document", self.document) if self.document else (self.kind, self.field)

    def says_the_same(self, other: "Ruled") -> bool:
        return all(
            getattr(self, name) == getattr(other, name) for name in (*_Said.model_fields, "then")
        )


class Ruling(Ruled):
    reason: str


class RulingLog(Frozen):
    rulings: tuple[Ruling, ...] = Field(default=(), description="Oldest first.")

    @property
    def standing(self) -> tuple[Ruled, ...]:
        undone = {each.undoes for each in self.rulings}
        held = (r for r in self.rulings if r.kind != "undo" and r.number not in undone)
        latest = {each.subject: each for each in held}
        in_order = sorted(latest.values(), key=lambda each: each.number)
        return tuple(Ruled.model_validate(each.model_dump()) for each in in_order)


def of_kind(rulings: Sequence[Ruled], kind: Kind) -> Ruled | None:
    return next((each for each in reversed(rulings) if each.kind == kind), None)


def is_closed(rulings: Sequence[Ruled], *, by_its_fields: bool) -> bool:
    """To reopen a case that a handler had closed does not overrule an export that closes it."""
    if reopened := of_kind(rulings, "reopen"):
        return by_its_fields and not reopened.then["closed_by_its_fields"]
    return by_its_fields or of_kind(rulings, "close") is not None


class RulingField(Frozen):
    """One that a ruling may set."""

    name: str
    label: str
    kind: Literal["text", "date", "decimal", "boolean", "email"] = "text"
    value: str | None = Field(description="With the rulings.")
    imported: str | None
    needed: bool = Field(default=False, description="It is blank or unusable, and is needed.")
    options: dict[str, str] = Field(
        default_factory=dict, description="If it takes only these values: their labels."
    )


class Choices(Frozen):
    """What a ruling on a case may name."""

    fields: tuple[RulingField, ...] = ()
    documents: dict[str, str] = Field(default_factory=dict, description="Their names, by code.")
    alike: tuple[str, ...] = Field(default=(), description="The cases that it may repeat.")


class CaseRulings(RulingLog):
    case_id: str
    version: int = Field(description="The case's, with these rulings.")
    in_force: tuple[int, ...] = Field(description="The numbers of those that stand.")
    closed: bool
    choices: Choices
