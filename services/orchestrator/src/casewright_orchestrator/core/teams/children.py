"""A child's life: started with less than its parent has, and ended without harm to the run."""

from collections.abc import Sequence
from datetime import timedelta

from casewright_contracts.contract import RunContract
from casewright_contracts.handoffs import AgentResult, Answer, Assignment, Handoff, Outcome, Slice
from casewright_contracts.messages import ROOT_AGENT, StepCommand
from casewright_contracts.observations import OPEN_CASE, Observation
from casewright_contracts.runs import Status
from casewright_orchestrator.core import spending, steps, tool_results
from casewright_orchestrator.core.state_parts import Agent
from casewright_orchestrator.core.teams import budget_shares
from casewright_orchestrator.core.teams.tree import TeamNode, opening_of, place_of
from casewright_orchestrator.core.turn import Stop, StopWholeRun, Turn

MISSING_LINES_MAX = 10

_OUTCOMES: dict[Status, Outcome] = {
    Status.INSUFFICIENT_EVIDENCE: "insufficient",
    Status.PERMISSION_DENIED: "unsafe",
}


def start(turn: Turn, agent: str, assignments: Sequence[Assignment]) -> Stop | None:
    """The parent waits for them all, so what it has left is theirs to share."""
    parent, left = place_of(turn, agent), spending.left_to(turn.run, agent)
    assert parent
    staffing = turn.run.contract.team.models
    models = [None if each.code_only else staffing.get(each.to_agent) for each in assignments]
    wishes = [
        budget_shares.wanted(parent.team, *each) for each in zip(assignments, models, strict=True)
    ]
    # What the run's own budget has cut short, a person can raise.
    raisable = Slice.model_fields if agent == ROOT_AGENT else parent.agent.cut_short
    started = []
    for index, share in enumerate(budget_shares.shared(left, wishes)):
        child = _add(turn, parent, assignments[index], share, models[index])
        cut = (name for name in raisable if getattr(share, name) < getattr(wishes[index], name))
        turn.update_agent(child, cut_short=tuple(cut))
        started.append(child)
    for child in started:
        if stop := contain(turn, child, steps.begin_plan(turn, child)):
            return stop
    return None


def end(turn: Turn, child: str, answer: Answer) -> Stop | None:
    """Give its parent the result. The last of the children to end wakes the parent."""
    run, agent, place = turn.run, turn.run.work.agents[child], place_of(turn, child)
    assert place and agent.handoff and agent.parent
    labels = {*answer.restricted, *place.labels_on(answer.model_dump(), answer.evidence_refs)}
    result = AgentResult(
        **answer.model_dump(exclude={"restricted"}),
        restricted=tuple(sorted(labels)),
        agent_name=agent.name,
        by=agent.by,
    )
    observation = Observation(
        call=agent.handoff.call,
        observed_at=turn.world.now,
        output=result.model_dump(mode="json"),
        evidence=tuple(place.evidence[ref] for ref in answer.evidence_refs),
    )
    _drop_work(turn, child)
    turn.update_agent(
        child,
        status=answer.status,
        errors=tuple(error[:300] for error in answer.errors[:3]),
        missing=_in_brief(answer.missing_information),
        handoff=None,
        deadline=None,
    )
    turn.record(
        "agent_completed" if answer.status in ("success", "insufficient") else "agent_failed",
        agent=child,
        status=answer.status,
        by=result.by,
        confidence=answer.confidence,
        errors=answer.errors,
    )
    tool_results.keep(turn, agent.parent, agent.handoff.handoff_id, observation)
    turn.update_agent(agent.parent, plans_without_progress=0)
    if any(a.parent == agent.parent and a.status == "running" for a in run.work.agents.values()):
        return None
    return contain(turn, agent.parent, tool_results.plan_again(turn, agent.parent))


def contain(turn: Turn, agent: str, stop: Stop | None) -> Stop | None:
    """What would stop a run stops only the child that it has happened to.

    The child ends as `failed` if it times out, uses up its steps, or is refused more often than
    `max_replans`. It ends as `unsafe` if the last refusal was for exceeding its authority. Its
    unfinished work is dropped, its entries stay, and its parent gets the result. A model call that
    is under way still finishes and is charged.
    """
    # Once a child has ended, a stop comes from the parent that it has woken.
    ended = turn.run.work.agents[agent].status != "running"
    if stop is None or agent == ROOT_AGENT or ended or isinstance(stop, StopWholeRun):
        return stop
    error = f"{stop.reason}: {stop.detail}"[:1000]
    return end(turn, agent, Answer(status=_OUTCOMES.get(stop.status, "failed"), errors=(error,)))


def end_overdue(turn: Turn) -> Stop | None:
    for name in list(turn.run.work.agents):
        deadline = turn.run.work.agents[name].deadline
        if deadline and deadline <= turn.world.now:
            error = "timeout: It did not finish in the time that its contract gives it."
            if any(step.agent == name and not step.call for step in turn.run.work.steps):
                error += f" It was waiting for the {steps.worker_of(turn, name)}."
            if stop := end(turn, name, Answer(status="failed", errors=(error,))):
                return stop
    return None


def _add(
    turn: Turn, parent: TeamNode, assignment: Assignment, share: Slice, model: str | None
) -> str:
    run, now, terms = turn.run, turn.world.now, parent.team.named[assignment.to_agent]
    calls = sum(each.name == terms.name for each in run.work.agents.values())
    child = f"{terms.name}#{calls + 1}" if calls else terms.name
    inherited = parent.labels_seen & set(terms.clearance)
    handoff = Handoff(
        **assignment.model_dump(),
        handoff_id=f"h{len(run.work.agents)}",
        from_agent=parent.terms.name,
        expected_output_schema=terms.output_schema,
        return_to=parent.terms.name,
        created_at=now,
        restricted=tuple(sorted(inherited)),
    )
    contract = _narrowed(
        parent.agent.contract, terms.reach | parent.declared_for(terms), assignment, share
    )
    has_case = OPEN_CASE in terms.allowed_tools and OPEN_CASE in contract.authority.allowed_tools
    agent = Agent(
        contract=contract,
        parent=parent.id,
        name=terms.name,
        handoff=handoff,
        question=assignment.question,
        case_version=run.case_version,
        deadline=now + timedelta(seconds=terms.timeout_seconds),
        model=model,
        observed=opening_of(run) if has_case else (),
    )
    run.work.agents = {**run.work.agents, child: agent}
    shown = handoff.model_dump(mode="json", exclude={"expected_output_schema"})
    turn.record("handoff", agent=parent.id, to=child, handoff=shown)
    turn.record(
        "agent_invoked",
        agent=child,
        name=terms.name,
        version=terms.version,
        parent=parent.id,
        tools=contract.authority.allowed_tools,
        budget=share,
        model=model,
    )
    return child


def _narrowed(
    parent: RunContract, reach: frozenset[str], assignment: Assignment, share: Slice
) -> RunContract:
    """Made by taking away from the parent's, so it can hold nothing that the parent lacks."""
    wanted = reach if assignment.tools is None else reach & set(assignment.tools)
    tools = tuple(tool for tool in parent.authority.allowed_tools if tool in wanted)
    return parent.model_copy(
        update={
            "authority": parent.authority.model_copy(update={"allowed_tools": tools}),
            "budgets": parent.budgets.model_copy(update=dict(share)),
        }
    )


def _in_brief(lines: Sequence[str]) -> tuple[str, ...]:
    """The state is rewritten at every step. The ledger and the parent have the whole."""
    kept, more = [line[:300] for line in lines[:MISSING_LINES_MAX]], len(lines) - MISSING_LINES_MAX
    return (*kept, f"And {more} more, which the ledger lists.") if more > 0 else tuple(kept)


def _drop_work(turn: Turn, agent: str) -> None:
    run = turn.run
    below = {name for name in run.work.agents if agent in run.lineage(name)}
    run.work.steps = tuple(step for step in run.work.steps if step.agent not in below)
    turn.messages[:] = [
        each
        for each in turn.messages
        if not (isinstance(each, StepCommand) and each.agent in below)
    ]
    turn.cancel_children(below - {agent})
