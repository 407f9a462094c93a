"""The gate: the named checks that a proposal must pass. The first objection refuses it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import ValidationError

from casewright_contracts.contract import Authority
from casewright_contracts.errors import describe
from casewright_contracts.observed import NotObserved, Observed, ToolFailed
from casewright_contracts.proposals import Conclude, Escalate, Proposal, Read, Refusal
from casewright_contracts.rules import Rules
from casewright_contracts.runs import Result
from casewright_contracts.values import canonical

READS_AT_ONCE_MAX = 16
RESULT_BYTES_MAX = 256 * 1024


@dataclass(frozen=True)
class Bounds:
    """What a proposal is judged against."""

    rules: Rules[Any]
    authority: Authority
    observed: Observed
    tool_calls_left: int


def known_action(read: Read, bounds: Bounds) -> Iterator[str]:
    if not 1 <= len(read.calls) <= READS_AT_ONCE_MAX:
        yield f"Propose between 1 and {READS_AT_ONCE_MAX} reads at once."
    for call in read.calls:
        if call.tool not in (*bounds.rules.tool_named, *bounds.authority.forbidden_effects):
            yield f"There is no tool '{call.tool[:100]}'."


def authority(read: Read, bounds: Bounds) -> Iterator[str]:
    allowed = set(bounds.authority.allowed_tools) - set(bounds.authority.forbidden_effects)
    for call in read.calls:
        if call.tool not in allowed:
            yield f"'{call.tool}' is outside this run's authority."


def argument_schema(read: Read, bounds: Bounds) -> Iterator[str]:
    for call in read.calls:
        try:
            bounds.rules.tool_named[call.tool].arguments.model_validate(call.arguments)
        except ValidationError as error:
            yield f"The arguments of '{call.tool}' are wrong: {describe(error)}"


def progress(read: Read, bounds: Bounds) -> Iterator[str]:
    if not bounds.observed.unanswered(read.calls):
        yield "These reads have all been made. Use their answers."


def budget(read: Read, bounds: Bounds) -> Iterator[str]:
    if len(bounds.observed.unanswered(read.calls)) > bounds.tool_calls_left:
        yield f"Only {bounds.tool_calls_left} tool calls are left."


def result_schema(conclusion: Conclude, bounds: Bounds) -> Iterator[str]:
    if len(canonical(conclusion.result).encode()) > RESULT_BYTES_MAX:
        yield f"The result is larger than {RESULT_BYTES_MAX} bytes."
    try:
        bounds.rules.result.model_validate(conclusion.result)
    except ValidationError as error:
        yield f"The result is malformed: {describe(error)}"


def citations(conclusion: Conclude, bounds: Bounds) -> Iterator[str]:
    observed = {(e.ref, e.sha256) for each in bounds.observed.all for e in each.evidence}
    for evidence in Result.model_validate(conclusion.result).evidence:
        if (evidence.ref, evidence.sha256) not in observed:
            yield f"The run never observed the evidence '{evidence.ref[:300]}' with that hash."


def verifier(conclusion: Conclude, bounds: Bounds) -> Iterator[str]:
    result = bounds.rules.result.model_validate(conclusion.result)
    try:
        yield from bounds.rules.verify(result, bounds.observed)
    except NotObserved as wanted:
        yield f"This conclusion needs reads that were not made: {wanted}."
    except ToolFailed as failure:
        yield f"This conclusion needs a read that has no answer: {failure}"


READ_CHECKS = (known_action, authority, argument_schema, progress, budget)
CONCLUSION_CHECKS = (result_schema, citations, verifier)

Checked = TypeVar("Checked")


def judge(proposal: Proposal, bounds: Bounds) -> Refusal | None:
    match proposal:
        case Read():
            return _first_objection(READ_CHECKS, proposal, bounds)
        case Conclude():
            return _first_objection(CONCLUSION_CHECKS, proposal, bounds)
        case Escalate():
            return None


def _first_objection(
    checks: Sequence[Callable[[Checked, Bounds], Iterator[str]]], proposal: Checked, bounds: Bounds
) -> Refusal | None:
    for check in checks:
        for reason in check(proposal, bounds):
            return Refusal(check=check.__name__, reason=reason)
    return None
