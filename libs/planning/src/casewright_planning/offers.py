"""The functions that a model is offered, and the remarks that it adds to each call."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypedDict

from pydantic import BaseModel

from casewright_contracts.effects import RISKS, Risk
from casewright_contracts.messages import RequestPlan
from casewright_contracts.models import Function
from casewright_contracts.observations import OPEN_CASE, ToolCall
from casewright_contracts.observed import Observed
from casewright_contracts.proposals import RATIONALE_LENGTH_MAX, REASON_CODE_LENGTH_MAX
from casewright_contracts.tools import ToolSpec
from casewright_contracts.values import Json, clean
from casewright_planning.schemas import argument_names, inlined
from casewright_planning.untrusted import short_line

_REMARKS: dict[str, Json] = {
    "reason_code": {"type": "string"},
    "rationale": {"type": "string"},
    "risk": {"type": "string", "enum": list(RISKS)},
}


class Remarks(TypedDict):
    reason_code: str | None
    rationale: str | None
    risk: Risk


@dataclass(frozen=True)
class Offer:
    name: str
    description: str
    schema: Json
    """Of its own arguments, inlined."""
    outputs: tuple[str, ...] = ()
    needs_images: bool = False

    @classmethod
    def of(cls, name: str, description: str, arguments: type[BaseModel]) -> "Offer":
        return cls(name, description, inlined(arguments.model_json_schema()))

    @property
    def function(self) -> Function:
        names = self._remark_names
        remarks = {names[remark]: schema for remark, schema in _REMARKS.items()}
        parameters = self.schema | {
            "properties": self.schema["properties"] | remarks,
            "required": [*self.schema.get("required", ()), names["reason_code"]],
        }
        return Function(
            name=self.name,
            description=self.description,
            parameters=parameters,
            needs_images=self.needs_images,
        )

    def arguments(self, given: Json) -> Json:
        remarks = self._remark_names.values()
        return {name: value for name, value in clean(given).items() if name not in remarks}

    def remarks(self, given: Json) -> Remarks:
        """Lenient: a remark of the wrong kind is dropped, and never spoils the call."""
        said = {remark: given.get(name) for remark, name in self._remark_names.items()}
        texts = {remark: text if isinstance(text, str) else "" for remark, text in said.items()}
        words = re.findall(r"[a-z0-9]+", texts["reason_code"][:1000].lower())
        return Remarks(
            reason_code="_".join(words)[:REASON_CODE_LENGTH_MAX] or None,
            rationale=short_line(texts["rationale"], RATIONALE_LENGTH_MAX) or None,
            risk=next((r for r in RISKS if r == texts["risk"].strip().lower()), RISKS[0]),
        )

    @cached_property
    def _remark_names(self) -> dict[str, str]:
        """A tool that has an argument called `risk` keeps it, and the remark is `proposal_risk`."""
        taken, names = argument_names(self.schema), {}
        for remark in _REMARKS:
            names[remark] = remark
            while names[remark] in taken:
                names[remark] = f"proposal_{names[remark]}"
        return names


UNKNOWN = Offer("", "", inlined({}))
"""Reads a call to a function that was not offered."""


def merged(remarks: Sequence[Remarks]) -> Remarks:
    """The first words given, and the highest risk."""
    return Remarks(
        reason_code=next(filter(None, (each["reason_code"] for each in remarks)), None),
        rationale=next(filter(None, (each["rationale"] for each in remarks)), None),
        risk=max((each["risk"] for each in remarks), key=RISKS.index, default=RISKS[0]),
    )


def tool_offers(request: RequestPlan, specs: Sequence[ToolSpec[Any, Any]]) -> dict[str, Offer]:
    """A model is offered the pack's and the tenant's reading tools, as far as the contract allows.

    Every function also takes the remarks `reason_code`, `rationale` and `risk`. They are shortened
    and stored with the proposal, and never reach a tool. If a tool has its own argument of such a
    name, the remark is called `proposal_NAME`.
    """
    authority = request.contract.authority
    seen = Observed(request.observations)
    has_case = not seen.unanswered([ToolCall(tool=OPEN_CASE)])
    declared = {
        tool.name: Offer(tool.name, tool.description, inlined(tool.input_schema), ("result",))
        for tool in (seen.opened.tools if has_case else ())
        if tool.only_reads
    }
    own = {spec.name: _offer_of(spec) for spec in specs}
    return {
        name: offer
        for name, offer in (own | declared | own).items()
        if name in authority.allowed_tools and name not in authority.forbidden_effects
    }


def _offer_of(spec: ToolSpec[Any, Any]) -> Offer:
    schema = inlined(spec.arguments.model_json_schema())
    outputs = tuple(spec.output.model_fields)
    return Offer(spec.name, spec.description, schema, outputs, spec.shows_image)
