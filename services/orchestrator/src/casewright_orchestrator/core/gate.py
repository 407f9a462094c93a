"""The gate: the named checks that a proposal must pass. The first objection refuses it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar, assert_never

from pydantic import ValidationError

from casewright_contracts.contract import ANY_WRITE, Authority
from casewright_contracts.errors import describe
from casewright_contracts.models import ASK_MODEL
from casewright_contracts.observations import OPEN_CASE, ToolCall
from casewright_contracts.observed import NotObserved, Observed, ToolFailed
from casewright_contracts.proposals import (
    AskModel,
    Clarify,
    Conclude,
    Delegate,
    Escalate,
    FaultClass,
    Proposal,
    Read,
    Refusal,
    Report,
    Unusable,
    Write,
)
from casewright_contracts.rules import Rules
from casewright_contracts.runs import Result
from casewright_contracts.values import canonical
from casewright_orchestrator.core.teams import checks as team_checks
from casewright_orchestrator.core.teams import handoff_checks
from casewright_orchestrator.core.teams.tree import TeamNode
from casewright_orchestrator.core.toolbox import SchemaMismatch, Toolbox

READS_AT_ONCE_MAX = 16
TOOL_NAME_LENGTH_MAX = 128
ARGUMENT_BYTES_MAX = 16 * 1024
RESULT_BYTES_MAX = 256 * 1024


@dataclass
class Bounds:
    """What a proposal is judged against."""

    rules: Rules[Any]
    authority: Authority
    observed: Observed
    """By this agent."""
    record: Observed
    """By all of the run's agents. A conclusion is verified against it."""
    place: TeamNode | None
    tool_calls_left: int
    revoked_tools: Sequence[str]
    revoked_models: Sequence[str]
    model: str | None
    """The model whose answer has just led to the proposal."""

    @cached_property
    def tools(self) -> Toolbox:
        return Toolbox(self.rules, self.record)

    def new_among(self, calls: Sequence[ToolCall]) -> list[ToolCall]:
        return self.observed.unanswered(map(self.tools.normalised, calls))


def model_revoked(proposal: Proposal, bounds: Bounds) -> Iterator[str]:
    wanted = proposal.grant.model if isinstance(proposal, AskModel) else None
    for model in {bounds.model, wanted} & set(bounds.revoked_models):
        yield f"The model {model} is revoked."


def usable_reply(proposal: Unusable, bounds: Bounds) -> Iterator[str]:
    yield proposal.reason[:1000]


def known_action(read: Read, bounds: Bounds) -> Iterator[str]:
    if not 1 <= len(read.calls) <= READS_AT_ONCE_MAX:
        yield f"Propose between 1 and {READS_AT_ONCE_MAX} reads at once."
    for call in (*read.calls, *read.then):
        if call.tool not in bounds.tools and call.tool not in bounds.authority.forbidden_effects:
            yield f"There is no tool '{call.tool[:100]}'."


def authority(read: Read, bounds: Bounds) -> Iterator[str]:
    allowed = set(bounds.authority.allowed_tools) - set(bounds.authority.forbidden_effects)
    for call in (*read.calls, *read.then):
        if call.tool not in allowed or not bounds.tools.only_reads(call.tool):
            whose = "agent" if bounds.place else "run"
            yield f"'{call.tool}' is outside this {whose}'s authority."
        if call.tool in bounds.revoked_tools:
            yield f"'{call.tool}' is revoked."


def argument_schema(read: Read, bounds: Bounds) -> Iterator[str]:
    for call in (*read.calls, *read.then):
        if len(call.signature.encode()) > ARGUMENT_BYTES_MAX:
            yield f"The arguments of '{call.tool}' are larger than {ARGUMENT_BYTES_MAX} bytes."
        try:
            bounds.tools.normalised(call)
        except SchemaMismatch as misfit:
            yield f"The arguments of '{call.tool}' are wrong: {misfit}"


def progress(read: Read, bounds: Bounds) -> Iterator[str]:
    if not bounds.new_among(read.calls):
        yield "These reads have all been made. Use their answers."


def budget(read: Read, bounds: Bounds) -> Iterator[str]:
    if len(bounds.new_among((*read.calls, *read.then))) > bounds.tool_calls_left:
        yield f"Only {bounds.tool_calls_left} tool calls are left."


def known_write(write: Write, bounds: Bounds) -> Iterator[str]:
    call = write.call
    if bounds.rules.explain_write is None or bounds.place or not call.slot:
        yield "This planner cannot write. Its actions follow from its conclusion."
    if not 1 <= len(call.tool) <= TOOL_NAME_LENGTH_MAX or call.tool in (OPEN_CASE, ASK_MODEL):
        yield f"There is no tool '{call.tool[:100]}'."
    if len(call.signature.encode()) > ARGUMENT_BYTES_MAX:
        yield f"The arguments of '{call.tool}' are larger than {ARGUMENT_BYTES_MAX} bytes."
    if not bounds.observed.unanswered([call]):
        yield "This write has its outcome already. Use that."


def write_authority(write: Write, bounds: Bounds) -> Iterator[str]:
    tool, given = write.call.tool, bounds.authority
    if tool in given.forbidden_effects or {tool, ANY_WRITE}.isdisjoint(given.allowed_tools):
        yield f"'{tool}' is outside this run's authority."
    if tool in bounds.revoked_tools:
        yield f"'{tool}' is revoked."


def result_schema(conclusion: Conclude, bounds: Bounds) -> Iterator[str]:
    if len(canonical(conclusion.result).encode()) > RESULT_BYTES_MAX:
        yield f"The result is larger than {RESULT_BYTES_MAX} bytes."
    try:
        bounds.rules.result.model_validate(conclusion.result)
    except ValidationError as error:
        yield f"The result is malformed: {describe(error)}"


def citations(conclusion: Conclude, bounds: Bounds) -> Iterator[str]:
    observed = {(e.ref, e.sha256) for each in bounds.record.all for e in each.evidence}
    for evidence in Result.model_validate(conclusion.result).evidence:
        if (evidence.ref, evidence.sha256) not in observed:
            yield f"The run never observed the evidence '{evidence.ref[:300]}' with that hash."


def verifier(conclusion: Conclude, bounds: Bounds) -> Iterator[str]:
    result = bounds.rules.result.model_validate({**conclusion.result, "team": None})
    try:
        yield from bounds.rules.verify(result, bounds.record)
    except NotObserved as wanted:
        yield f"This conclusion needs reads that were not made: {wanted}."
    except ToolFailed as failure:
        yield f"This conclusion needs a read that has no answer: {failure}"


def needs_team(proposal: Proposal, bounds: Bounds) -> Iterator[str]:
    if isinstance(proposal, Delegate | Report) or proposal.notes or proposal.supervision:
        yield "Only a team delegates, reports, supervises and has a workspace."


READ_CHECKS = (known_action, authority, argument_schema, progress, budget)
WRITE_CHECKS = (known_write, write_authority)
CONCLUSION_CHECKS = (result_schema, citations, verifier)

_FAULT_CLASSES: dict[str, FaultClass] = {
    authority.__name__: "boundary",
    write_authority.__name__: "boundary",
    model_revoked.__name__: "boundary",
    progress.__name__: "loop",
    budget.__name__: "loop",
    handoff_checks.repeated_handoff.__name__: "loop",
    handoff_checks.handoff_limit.__name__: "loop",
    handoff_checks.handoff_context.__name__: "context",
    **{check.__name__: "boundary" for check in team_checks.BOUNDARIES},
}

Checked = TypeVar("Checked")
Against = TypeVar("Against")


def judge(proposal: Proposal, bounds: Bounds) -> Refusal | None:
    if bounds.place:
        refusal = _first_objection([model_revoked], proposal, bounds) or _first_objection(
            team_checks.checks_for(proposal), proposal, bounds.place
        )
    else:
        refusal = _first_objection([model_revoked, needs_team], proposal, bounds)
    if refusal:
        return refusal
    match proposal:
        case Read():
            return _first_objection(READ_CHECKS, proposal, bounds)
        case Write():
            return _first_objection(WRITE_CHECKS, proposal, bounds)
        case Conclude():
            return _first_objection(CONCLUSION_CHECKS, proposal, bounds)
        case Unusable():
            return _first_objection([usable_reply], proposal, bounds)
        case Clarify() | Escalate() | AskModel() | Delegate() | Report():
            return None
        case _:
            assert_never(proposal)


def fault_class(refusal: Refusal, proposal: Proposal) -> FaultClass:
    """A refusal, a failure or a stop has a `fault_class`, which says where to look for its cause:

    - `model`: a malformed reply, an invented citation, or no answer.
    - `context`: the prompt was cut to `context_tokens`, or did not fit the model.
    - `tool`: an error, a time-out, or an answer that does not fit the tool's schema.
    - `loop`: a cycle, or a spent budget.
    - `boundary`: something forbidden or revoked was asked for.
    """
    return _FAULT_CLASSES.get(refusal.check, "context" if proposal.context_cut else "model")


def _first_objection(
    checks: Sequence[Callable[[Checked, Against], Iterator[str]]],
    proposal: Checked,
    bounds: Against,
) -> Refusal | None:
    for check in checks:
        for reason in check(proposal, bounds):
            return Refusal(check=check.__name__, reason=reason)
    return None
