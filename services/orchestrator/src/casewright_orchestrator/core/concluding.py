"""What becomes of a conclusion that the gate has allowed."""

from casewright_contracts.effects import RISKS, Risk
from casewright_contracts.messages import MESSAGE_BYTES_MAX, ROOT_AGENT, Remember
from casewright_contracts.observed import Observed
from casewright_contracts.proposals import Conclude
from casewright_contracts.rules import PackResult
from casewright_contracts.runs import Result, Status
from casewright_contracts.values import Frozen
from casewright_orchestrator.core import effects, gate
from casewright_orchestrator.core.state import Phase
from casewright_orchestrator.core.teams import reporting
from casewright_orchestrator.core.turn import Stop, Turn

PART_BYTES_MAX = MESSAGE_BYTES_MAX // 2


def conclude(turn: Turn, conclusion: Conclude, bounds: gate.Bounds) -> None:
    run, rules, seen = turn.run, bounds.rules, bounds.record
    result = rules.result.model_validate({**conclusion.result, "team": None})
    result = _with_restrictions(result, seen)
    if bounds.place:
        turn.update_agent(ROOT_AGENT, status="success")
        result = result.model_copy(update={"team": reporting.report(run, conclusion.supervision)})
        _require_room(result, "The result with the team's report")
    run.result = Result.model_validate(result.model_dump(mode="json"))
    divided = reporting.is_divided(result.team)
    if result.decision.code == Status.INSUFFICIENT_EVIDENCE:
        run.concluded_as = Status.INSUFFICIENT_EVIDENCE
    elif result.decision.code in rules.escalating:
        run.concluded_as = Status.ESCALATED
    else:
        run.concluded_as = Status.SUCCEEDED
    with turn.our_code():
        acting = run.request.notification_action == "send_after_approval"
        wanted = rules.effects(result, seen) if acting else ()
        memories = (*rules.remember(result, seen), *reporting.memories(run))
    if memories:
        ids = {"tenant_id": run.request.tenant_id, "case_id": run.request.case_id}
        message = Remember(
            **ids, run_id=run.run_id, pack=run.pack or "", at=turn.world.now, memories=memories
        )
        _require_room(message, "What the pack would remember")
        turn.send(message)
    if wanted:
        risk = "high" if divided else conclusion.risk
        wanted = [e.model_copy(update={"risk": _higher(e.risk, risk)}) for e in wanted]
        effects.put_forward(turn, wanted, run.result, seen)
    elif divided and run.concluded_as is Status.SUCCEEDED:
        detail = "The team's specialists disagree. The result's `team` shows how."
        turn.enter(Phase.STOPPED, Status.ESCALATED, "unresolved_conflict", detail)
    else:
        turn.enter(Phase.STOPPED, run.concluded_as, "concluded")


def _require_room(part: Frozen, what: str) -> None:
    if len(part.model_dump_json().encode()) > PART_BYTES_MAX:
        detail = f"{what} is larger than {PART_BYTES_MAX:,} bytes. Have the pack keep less."
        raise Stop(Status.ESCALATED, "result_too_large", detail, "context")


def _with_restrictions(result: PackResult, seen: Observed) -> PackResult:
    """A citation keeps the labels that its tool gave it, whatever the planner has made of them."""
    labels = {e.ref: e.restricted for each in seen.all for e in each.evidence if e.restricted}
    if not labels:
        return result
    marked = (e.model_copy(update={"restricted": labels.get(e.ref, ())}) for e in result.evidence)
    return result.model_copy(update={"evidence": tuple(marked)})


def _higher(assigned: Risk, proposed: Risk) -> Risk:
    return max(assigned, proposed, key=RISKS.index)
