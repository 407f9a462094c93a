"""Changes to a run contract. A desk may set anything; a request may only narrow."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Literal

from pydantic import Field, field_validator

from casewright_contracts.contract import ANY_WRITE, Mode, RunContract
from casewright_contracts.values import Frozen, Id, ModelName


class Changes(Frozen, extra="forbid", allow_inf_nan=False):
    """What is left out stays as it is. A misspelt limit is an error, never ignored."""


class GoalChanges(Changes):
    type: Id | None = None
    success: str | None = Field(default=None, max_length=2000)


class AuthorityChanges(Changes):
    tenant: Id | None = Field(default=None, description="If given, it must be the run's own.")
    allowed_tools: tuple[Id, ...] | None = Field(default=None, max_length=200)
    forbidden_effects: tuple[Id, ...] = Field(
        default=(), max_length=200, description="Added to those that are forbidden already."
    )
    page_images: bool | None = None


class BudgetChanges(Changes):
    wall_clock_seconds: float | None = Field(default=None, gt=0, le=86_400)
    model_calls: int | None = Field(default=None, ge=0, le=200)
    tool_calls: int | None = Field(default=None, ge=0, le=500)
    cost_usd: Decimal | None = Field(default=None, ge=0, le=10_000, decimal_places=8)
    context_tokens: int | None = Field(default=None, ge=1000, le=200_000)


class TerminationChanges(Changes):
    max_replans: int | None = Field(default=None, ge=0, le=100)
    no_progress_steps: int | None = Field(default=None, ge=1, le=100)
    on_ambiguity: Literal["escalate"] | None = None
    model_seconds: float | None = Field(default=None, ge=1, le=3600)
    on_model_failure: Literal["workflow", "escalate"] | None = None


class TeamChanges(Changes):
    models: dict[Id, ModelName | Literal["default"]] | None = Field(default=None, max_length=100)


class ContractChanges(Changes):
    authority: AuthorityChanges = AuthorityChanges()
    budgets: BudgetChanges = BudgetChanges()
    termination: TerminationChanges = TerminationChanges()
    team: TeamChanges = TeamChanges()

    def applied_to(self, contract: RunContract) -> RunContract:
        sections = {"team": {}, **contract.model_dump()}
        for name, changes in self.model_dump(exclude_none=True).items():
            if isinstance(sections.get(name), dict):
                sections[name] |= changes
        forbidden = (*contract.authority.forbidden_effects, *self.authority.forbidden_effects)
        sections["authority"]["forbidden_effects"] = tuple(dict.fromkeys(forbidden))
        return RunContract.model_validate(sections)

    def widenings_of(self, contract: RunContract) -> Iterator[str]:
        """The names of the fields that would allow more than the contract does."""
        allowed = set(contract.authority.allowed_tools)
        if ANY_WRITE not in allowed and not set(self.authority.allowed_tools or ()) <= allowed:
            yield "authority.allowed_tools"
        if self.authority.page_images and not contract.authority.page_images:
            yield "authority.page_images"
        for section in ("budgets", "termination"):
            for name, value in getattr(self, section):
                limit = getattr(getattr(contract, section), name)
                if isinstance(value, int | float | Decimal) and value > limit:
                    yield f"{section}.{name}"
        if self.termination.on_model_failure not in (
            None,
            "escalate",
            contract.termination.on_model_failure,
        ):
            yield "termination.on_model_failure"


class DeskContract(ContractChanges):
    """One entry of a desk's `contract.yaml`."""

    modes: tuple[Mode, ...] = ("agent", "auto", "team")
    """The modes that it is for: by default `agent`, `auto` and `team`. A file may list several
    entries."""
    goal: GoalChanges = GoalChanges()
    instructions: str = Field(default="", max_length=4000, exclude_if=lambda text: not text)
    """Up to 4,000 characters for every model of a run. They cannot grant tools, or switch off
    checks or confirmation. A request cannot set them."""

    @field_validator("instructions", mode="before")
    @classmethod
    def _may_be_blank(cls, text: object) -> object:
        return "" if text is None else text

    def applied_to(self, contract: RunContract) -> RunContract:
        told = "\n".join(filter(None, [contract.instructions, self.instructions.strip()]))
        return super().applied_to(contract).model_copy(update={"instructions": told})
