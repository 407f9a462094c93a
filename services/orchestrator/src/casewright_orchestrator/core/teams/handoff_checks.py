"""The gate checks each handoff, and a refusal names the check.

No check reads a handoff's prose, so a prompt cannot override one. Children are part of their run,
so they have its user and tenant. The orchestrator sends every read, and records it with its agent.
"""

from collections import Counter
from collections.abc import Iterator

from casewright_contracts.handoffs import Assignment
from casewright_contracts.observations import OPEN_CASE
from casewright_contracts.proposals import Delegate
from casewright_contracts.teams import AgentContract
from casewright_contracts.values import Json, canonical
from casewright_orchestrator.core.teams import workspace
from casewright_orchestrator.core.teams.tree import TeamNode, labels_of, opening_of
from casewright_orchestrator.core.toolbox import schema_faults

CHILDREN_AT_ONCE_MAX = 8
HANDOFF_BYTES_MAX = 256 * 1024


def handoff_route(proposal: Delegate, place: TeamNode) -> Iterator[str]:
    """`handoff_route`: an agent starts only those that its contract names, at most eight at
    once."""
    if not 1 <= len(proposal.assignments) <= CHILDREN_AT_ONCE_MAX:
        yield f"Hand to between 1 and {CHILDREN_AT_ONCE_MAX} agents at once."
    if place.depth >= place.team.max_depth:
        yield f"The team is at most {place.team.max_depth} levels deep."
    for each in proposal.assignments:
        child = place.team.named.get(each.to_agent)
        if child is None or not place.terms.may_start(child):
            yield f"{place.terms.name} may not hand to '{each.to_agent}'."


def handoff_authority(proposal: Delegate, place: TeamNode) -> Iterator[str]:
    """`handoff_authority`: a handoff gives no tool that the parent or the child lacks. As in any
    run, the check `authority` then limits each read."""
    held = place.agent.contract.authority.allowed_tools
    for each, child in _children(proposal, place):
        for tool in each.tools or ():
            if tool not in held or tool not in child.reach | place.declared_for(child):
                yield f"A handoff cannot give {child.name} the tool '{tool}'."


def requester_roles(proposal: Delegate, place: TeamNode) -> Iterator[str]:
    """`requester_roles`: whoever asked for the run has the child's `required_roles`."""
    for _, child in _children(proposal, place):
        for role in sorted(set(child.required_roles) - set(place.run.origin.roles)):
            yield f"{child.name} works only for a requester with the role '{role}'."


def workflow_state(proposal: Delegate, place: TeamNode) -> Iterator[str]:
    """`workflow_state`: the agents in the child's `after` have succeeded."""
    done = {each.name for each in place.run.current_agents.values() if each.status == "success"}
    for _, child in _children(proposal, place):
        for name in sorted(set(child.after) - done):
            yield f"{child.name} and its tools are not available until {name} has succeeded."


def handoff_context(proposal: Delegate, place: TeamNode) -> Iterator[str]:
    """`handoff_context`: a handoff has a reason, a task, a summary, an input that fits, and the
    required evidence."""
    for each, child in _children(proposal, place):
        if len(canonical(each).encode()) > HANDOFF_BYTES_MAX:
            yield f"The handoff to {child.name} is larger than {HANDOFF_BYTES_MAX} bytes."
        if not all(text.strip() for text in (each.reason, each.task, each.state_summary)):
            yield f"The handoff to {child.name} needs a reason, a task and a state summary."
        yield from misfits(each.input, child.input_schema, f"The input for {child.name}")
        kinds = {ref.partition("://")[0] for ref in each.evidence_refs}
        for kind in sorted(set(child.required_evidence) - kinds):
            yield f"The handoff to {child.name} must cite the {kind} that it is about."


def clearance(proposal: Delegate, place: TeamNode) -> Iterator[str]:
    """`clearance`: a handoff carries nothing that the child is not cleared for."""
    entries = workspace.with_notes(proposal.notes, place, place.run.updated_at)
    ahead = TeamNode(place.run.model_copy(), place.team, place.id)
    ahead.run.work.workspace = entries
    opening = [place.run.work.observations[step] for step in opening_of(place.run)]
    for each, child in _children(proposal, place):
        labels = set(ahead.labels_on(each.model_dump(), each.evidence_refs))
        if OPEN_CASE in child.allowed_tools and (each.tools is None or OPEN_CASE in each.tools):
            labels.update(*map(labels_of, opening))
        for label in sorted(labels - set(child.clearance)):
            yield f"This handoff may carry {label} findings, and {child.name} is not cleared."


def repeated_handoff(proposal: Delegate, place: TeamNode) -> Iterator[str]:
    """`repeated_handoff`: an agent does not ask again what one of its own children has answered."""
    earlier = [a for a in place.run.current_agents.values() if a.parent == place.id]
    answered = {a.question for a in earlier if a.status in ("success", "insufficient")}
    made = {place.run.work.observations[step].call.signature for step in place.agent.observed}
    for each in proposal.assignments:
        if each.question in answered or each.call.signature in made:
            yield f"{each.to_agent} has been asked this already. Use its answer."
        answered.add(each.question)


def handoff_limit(proposal: Delegate, place: TeamNode) -> Iterator[str]:
    """`handoff_limit`: past `max_calls` or `max_handoffs`, the case goes to a person."""
    made = [a for a in place.run.current_agents.values() if a.parent and a.status != "cancelled"]
    calls = Counter([*(a.name for a in made), *(each.to_agent for each in proposal.assignments)])
    if calls.total() > place.team.max_handoffs:
        yield f"The team has used its {place.team.max_handoffs} handoffs without an answer."
    for _, child in _children(proposal, place):
        if calls[child.name] > child.max_calls:
            yield f"{child.name} may be called {child.max_calls} times, and was wanted once more."


def _children(proposal: Delegate, place: TeamNode) -> list[tuple[Assignment, AgentContract]]:
    return [(each, place.team.named[each.to_agent]) for each in proposal.assignments]


def misfits(value: Json, schema: Json, what: str) -> Iterator[str]:
    for fault in schema_faults(value, schema):
        yield f"{what} does not fit the agent's contract: {fault}"
