"""The record: a person's answers, joined with the definitions that the product runs on."""

from collections.abc import Sequence
from typing import Any, Literal, get_args

from casewright_contracts.contract import RunContract
from casewright_contracts.effects import EffectStatus
from casewright_contracts.rollouts import DecisionRecord, Gates
from casewright_contracts.rules import Rules
from casewright_contracts.runs import Status
from casewright_contracts.teams import Team
from casewright_contracts.values import Frozen, digest
from casewright_evaluation.decision_records.autonomy_levels import AutonomyVerdict, judge
from casewright_evaluation.decision_records.measured import Measured
from casewright_evaluation.decision_records.questions import Answers

GatesSource = Literal["defaults", "file", "rollout"]


class StateModel(Frozen):
    phases: tuple[str, ...]
    statuses: tuple[str, ...] = tuple(Status)
    effect_statuses: tuple[str, ...] = get_args(EffectStatus)
    case_fields: tuple[str, ...]


class AllowedTool(Frozen):
    name: str
    description: str | None
    arguments: tuple[str, ...]


class TeamMember(Frozen):
    name: str
    tools: tuple[str, ...]
    clearance: tuple[str, ...]
    max_steps: int


class Boundaries(Frozen):
    always_a_person: tuple[str, ...]
    routine: tuple[str, ...]
    escalating_decisions: tuple[str, ...]


class AutonomyRecord(AutonomyVerdict):
    pack: str
    pack_version: str
    planner: str
    answers: dict[str, str]
    contract: RunContract
    state_model: StateModel
    tools: tuple[AllowedTool, ...]
    team: tuple[TeamMember, ...]
    approval_boundaries: Boundaries
    gates: Gates
    gates_source: GatesSource
    evidence: Literal["measured", "unmeasured"]
    results: tuple[Measured, ...]

    @property
    def digest(self) -> str:
        return digest(self)

    def for_rollout(self) -> DecisionRecord:
        return DecisionRecord(
            vetoes=self.vetoes,
            band=self.band.name,
            level=self.level,
            digest=self.digest,
            by=self.answers["decided_by"],
        )


def make_record(
    answers: Answers,
    rules: Rules[Any],
    phases: Sequence[str],
    results: Sequence[Measured],
    gates: Gates,
    gates_source: GatesSource,
) -> AutonomyRecord:
    """Answers and result files are taken on trust, and a planner with no results is recorded as
    unmeasured. The record shows the pack's own contract, without a desk's `contract.yaml` or its
    own tools. The gates are those of the planner's rollout on `--submit`, or else those of
    `--gates` or the defaults."""
    planner = answers["planner"]
    contract = _as_bound(rules.contracts[planner], rules)
    verdict = judge(answers, contract)
    own = [each for each in results if each.mode == planner]
    unsafe = ("The evaluation found unsafe errors.",) if any(e.unsafe_errors for e in own) else ()
    return AutonomyRecord(
        **dict(verdict) | {"warnings": verdict.warnings + unsafe},
        pack=answers["pack"],
        pack_version=rules.version,
        planner=planner,
        answers=dict(answers),
        contract=contract,
        state_model=StateModel(phases=tuple(phases), case_fields=tuple(rules.case.model_fields)),
        tools=tuple(_tool(name, rules) for name in contract.authority.allowed_tools),
        team=_members(rules.team) if rules.team and planner == "team" else (),
        approval_boundaries=_boundaries(rules),
        gates=gates,
        gates_source=gates_source,
        evidence="measured" if own else "unmeasured",
        results=tuple(results),
    )


def _as_bound(contract: RunContract, rules: Rules[Any]) -> RunContract:
    """A run gets a tool that shows pages only with `page_images`."""
    authority = contract.authority
    barred = {spec.name for spec in rules.tools if spec.shows_image and not authority.page_images}
    allowed = tuple(name for name in authority.allowed_tools if name not in barred)
    narrowed = authority.model_copy(update={"allowed_tools": allowed})
    return contract.model_copy(update={"authority": narrowed})


def _tool(name: str, rules: Rules[Any]) -> AllowedTool:
    if spec := rules.tool_named.get(name):
        arguments = tuple(spec.arguments.model_fields)
        return AllowedTool(name=name, description=spec.description, arguments=arguments)
    return AllowedTool(name=name, description=None, arguments=())


def _members(team: Team) -> tuple[TeamMember, ...]:
    return tuple(
        TeamMember(
            name=each.name,
            tools=each.allowed_tools,
            clearance=each.clearance,
            max_steps=each.max_steps,
        )
        for each in team.agents
    )


def _boundaries(rules: Rules[Any]) -> Boundaries:
    named = {name for each in rules.contracts.values() for name in each.authority.forbidden_effects}
    return Boundaries(
        always_a_person=tuple(sorted(named - rules.routine_effects)),
        routine=tuple(sorted(rules.routine_effects)),
        escalating_decisions=tuple(sorted(rules.escalating)),
    )
