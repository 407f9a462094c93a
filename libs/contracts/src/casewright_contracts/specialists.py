"""An agent's contract together with the types of its input and output."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from casewright_contracts.handoffs import AgentResult, Assignment
from casewright_contracts.teams import AgentContract, schema_of

Given = TypeVar("Given", bound=BaseModel)
Found = TypeVar("Found", bound=BaseModel)


@dataclass(frozen=True)
class Specialist(Generic[Given, Found]):
    """An agent's contract and types. A pack's rules and planners share it, like a `ToolSpec`."""

    contract: AgentContract
    """For the pack's `Team`."""
    input: type[Given]
    output: type[Found]

    @staticmethod
    def of(
        name: str, purpose: str, input: type[Given], output: type[Found], **terms: Any
    ) -> "Specialist[Given, Found]":
        """Makes one with closed schemas. `terms` are the other fields of its `AgentContract`."""
        schemas = {"input_schema": schema_of(input), "output_schema": schema_of(output)}
        contract = AgentContract.model_validate(
            {"name": name, "purpose": purpose, **schemas, **terms}
        )
        return Specialist(contract, input, output)

    @property
    def name(self) -> str:
        return self.contract.name

    def __call__(
        self, given: Given, summary: str, evidence_refs: Iterable[str] = (), **more: Any
    ) -> Assignment:
        """`summary` says what is known so far. `more` are other fields of the `Assignment`."""
        return Assignment.model_validate(
            {
                "to_agent": self.name,
                "reason": f"This is the work of {self.name}.",
                "task": self.contract.purpose,
                "state_summary": summary,
                "input": given.model_dump(mode="json"),
                "evidence_refs": tuple(dict.fromkeys(evidence_refs)),
                **more,
            }
        )

    def found(self, result: AgentResult) -> Found | None:
        """None if it gave no output."""
        return None if result.output is None else self.output.model_validate(result.output)
