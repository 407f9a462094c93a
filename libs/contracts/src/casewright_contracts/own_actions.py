"""The actions that a pack lets a person propose, such as a refund."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from pydantic import BaseModel, Field

from casewright_contracts.effects import Effect
from casewright_contracts.observations import Evidence
from casewright_contracts.observed import Observed
from casewright_contracts.values import Frozen, Id, Json

Fields = TypeVar("Fields", bound=BaseModel)


class AskedAction(Frozen):
    action: Id = Field(description="The name of one that the case's pack offers.")
    fields: Json = Field(default_factory=dict)


class FormField(Frozen):
    name: str
    label: str
    type: Literal["text", "lines", "number", "boolean", "choice"]
    required: bool
    description: str | None = None
    choices: tuple[str, ...] = ()


class OfferedAction(Frozen):
    name: str
    label: str
    fields: tuple[FormField, ...]


class OfferedActions(Frozen):
    items: tuple[OfferedAction, ...]


@dataclass(frozen=True)
class ActionPlan:
    effects: Sequence[Effect]
    """What is submitted for approval."""
    explanation: str
    """For whoever approves."""
    evidence: Sequence[Evidence] = ()
    """Besides the case."""


@dataclass(frozen=True)
class OwnAction(Generic[Fields]):
    name: str
    """By which a request names it."""
    label: str
    """What the console calls it."""
    fields: type[Fields]
    """A flat model. A field's `title` is its label, and the `format` `lines` asks for a box."""
    plan: Callable[[Fields, Observed], ActionPlan]
    """Reads as a workflow does. `CannotAct` refuses the action, and the person is told why."""

    def offer(self) -> OfferedAction:
        schema = self.fields.model_json_schema()
        fields = (
            _form_field(name, each, schema) for name, each in schema.get("properties", {}).items()
        )
        return OfferedAction(name=self.name, label=self.label, fields=tuple(fields))


def _form_field(name: str, field: Json, model: Json) -> FormField:
    first = field.get("anyOf", [field])[0]
    if "$ref" in first:
        first = model["$defs"][first["$ref"].rpartition("/")[2]]
    usual = {"number": "number", "integer": "number", "boolean": "boolean"}.get(first.get("type"))
    text = "lines" if field.get("format") == "lines" else "text"
    return FormField(
        name=name,
        label=field.get("title") or name.replace("_", " ").capitalize(),
        type="choice" if "enum" in first else usual or text,
        required=name in model.get("required", ()),
        description=field.get("description"),
        choices=tuple(map(str, first.get("enum", ()))),
    )
