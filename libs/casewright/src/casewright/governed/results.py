"""What people read of a governed agent: its answer, and the grounds for a write."""

from collections.abc import Collection

from pydantic_core import to_json, to_jsonable_python

from casewright.governed.types import Answer, Case, WriteOutcome
from casewright_contracts.models import ASK_MODEL
from casewright_contracts.observations import Observation, ToolCall
from casewright_contracts.observed import Observed
from casewright_contracts.runs import Decision, RecommendedAction, Result

SHOWN_LENGTH_MAX = 2000
CALLS_SHOWN_MAX = 20


def answer(output: object, seen: Observed, reads: Collection[str]) -> Answer:
    value = to_jsonable_python(output, bytes_mode="base64")
    writes = (each for each in _calls(seen) if each.call.tool not in reads)
    return Answer(
        decision=Decision(code="ANSWERED", explanation=_shown(value)),
        recommended_action=RecommendedAction(type="NONE"),
        evidence=seen.case_evidence,
        output=value,
        writes=tuple(
            WriteOutcome(tool=each.call.tool, arguments=each.call.arguments, outcome=_outcome(each))
            for each in writes
        ),
    )


def explain_write(call: ToolCall, seen: Observed) -> Result:
    """The model's words come last and under its name: they are a claim, and the rest is record."""
    said = [each.output for each in seen.all if each.call.tool == ASK_MODEL and each.output]
    parts = said[-1].get("response", {}).get("parts", ()) if said else ()
    words = " ".join(part["content"] for part in parts if part["part_kind"] == "text")
    explanation = f"The agent waits until you decide on its call of {call.tool}."
    return Result.model_validate(
        {
            "decision": Decision(code="APPROVAL_NEEDED", explanation=explanation),
            "recommended_action": RecommendedAction(
                type=call.tool, execution_policy="human_approval_required"
            ),
            "evidence": seen.case_evidence,
            "prompt": _shown(seen.case(Case).prompt),
            "earlier_calls": [_told(each) for each in _calls(seen)[-CALLS_SHOWN_MAX:]],
            "the_model_says": _shown(words),
        }
    )


def _calls(seen: Observed) -> list[Observation]:
    return [each for each in seen.all if each.call.slot]


def _outcome(write: Observation) -> str:
    if write.error:
        return write.error.code
    if (write.output or {}).get("in_doubt"):
        return "unknown"
    return "delivered" if {"retry", "failure"}.isdisjoint(write.output or ()) else "failed"


def _told(seen: Observation) -> str:
    output = seen.output or {}
    error = seen.error.message if seen.error else output.get("retry") or output.get("failure")
    return f"{seen.call.tool} {_shown(seen.call.arguments)}: {_shown(error or output.get('value'))}"


def _shown(value: object) -> str:
    text = value if isinstance(value, str) else to_json(value).decode()
    more = len(text) - SHOWN_LENGTH_MAX
    return f"{text[:SHOWN_LENGTH_MAX]}… ({more:,} more characters)" if more > 0 else text
