"""The gate's named checks for teams. Like the others, each yields its objections."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from casewright_contracts.messages import ROOT_AGENT
from casewright_contracts.proposals import AskModel, Conclude, Delegate, Proposal, Report
from casewright_contracts.values import canonical
from casewright_contracts.workspace import Note, conflicts_in, is_wider, standing
from casewright_orchestrator.core.teams import handoff_checks, workspace
from casewright_orchestrator.core.teams.tree import TeamNode

ANSWER_BYTES_MAX = 256 * 1024
WORKSPACE_BYTES_MAX = 96 * 1024


def own_part(proposal: Proposal, place: TeamNode) -> Iterator[str]:
    """`own_part`: only the top supervisor concludes, and an agent writes only its kinds of
    entry."""
    leads = place.id == ROOT_AGENT
    if isinstance(proposal, Conclude) and not leads:
        yield "Only the team's supervisor concludes. Report what you have found."
    if isinstance(proposal, Report) and leads:
        yield "The team's supervisor has nobody to report to. Conclude or escalate."
    if isinstance(proposal, AskModel) and place.agent.model is None:
        yield "The run's contract gives this agent no model."
    if proposal.supervision and not place.terms.supervises:
        yield "Only a supervisor decides."
    for note in proposal.notes:
        if note.entry_type not in place.terms.writes:
            yield f"{place.terms.name} may write no {note.entry_type}."


def provenance(proposal: Proposal, place: TeamNode) -> Iterator[str]:
    """`provenance`: findings and evidence cite something that the agent has observed or been
    given."""
    for note in proposal.notes:
        rules = note.entry_type == "decision" and note.subject
        if (rules or note.entry_type in ("finding", "evidence")) and not note.evidence_refs:
            yield f"A {note.entry_type} must cite evidence. Without any, it is an assumption."
    for ref in _refs_in(proposal):
        if ref not in place.known_refs:
            yield f"'{ref[:300]}' is not evidence that this agent has observed or been given."
    chosen = proposal.supervision.selected_findings if proposal.supervision else ()
    for entry_id in sorted(set(chosen) - {entry.entry_id for entry in place.workspace}):
        yield f"The workspace has no entry '{entry_id[:100]}'."


def authorship(proposal: Proposal, place: TeamNode) -> Iterator[str]:
    """`authorship`: an entry never changes, and only its author may supersede it. So nobody, a
    supervisor least of all, can strike out another's dissent."""
    own = {e.entry_id for e in standing(place.workspace) if e.author_agent == place.terms.name}
    for note in workspace.unwritten(proposal.notes, place):
        if note.supersedes and note.supersedes not in own:
            yield "An agent supersedes only an entry of its own that still stands, and only once."
        own.discard(note.supersedes or "")


def labelling(proposal: Proposal, place: TeamNode) -> Iterator[str]:
    """`labelling`: an agent adds no label that would hide its words from those above it."""
    claims = [(note.restricted, place.team.supervisor) for note in proposal.notes]
    if isinstance(proposal, Report) and place.agent.parent:
        parent = place.team.named[place.run.work.agents[place.agent.parent].name]
        claims.append((proposal.answer.restricted, parent))
    for labels, reader in claims:
        for label in sorted(set(labels) - set(reader.clearance)):
            yield f"{reader.name} must be able to read this, and is not cleared for '{label}'."


def blind_ruling(proposal: Proposal, place: TeamNode) -> Iterator[str]:
    """`blind_ruling`: an agent does not rule on findings that it may not see."""
    fresh = workspace.unwritten(proposal.notes, place)
    ruled = {note.subject for note in fresh if note.entry_type == "decision" and note.subject}
    for entry in standing(place.run.work.workspace):
        if entry.subject in ruled and not place.is_cleared_for(entry.restricted):
            yield f"Leave '{entry.subject}' to a supervisor with a higher clearance."


def memory_scope(proposal: Proposal, place: TeamNode) -> Iterator[str]:
    """`memory_scope`: an entry stays within its author's scope. Copying or superseding it cannot
    widen its scope, and a restricted entry stays with its case."""
    for note in workspace.unwritten(proposal.notes, place):
        if is_wider(note.scope, place.terms.memory_scope):
            yield f"The scope '{note.scope}' is past this agent's memory scope."
        if note.scope != "run" and place.terms.side_effect_level != "internal_write":
            yield "Writing what outlasts the run needs the side-effect level 'internal_write'."
        yield from _origin_faults(note, place)


def _origin_faults(note: Note, place: TeamNode) -> Iterator[str]:
    for entry in place.workspace:
        repeats = entry.entry_id == note.supersedes or entry.content == note.content
        if repeats and is_wider(note.scope, entry.scope):
            yield f"This comes from an entry with the scope '{entry.scope}', and must keep it."
    if note.scope == "tenant" and workspace.labels_for(note, place):
        yield "What is restricted stays with its case."
    recalled = f"memory://{place.run.request.case_id}@"
    if note.scope == "tenant" and any(ref.startswith(recalled) for ref in note.evidence_refs):
        yield "What is recalled from this case stays with it."


def workspace_size(proposal: Proposal, place: TeamNode) -> Iterator[str]:
    """`workspace_size`: the workspace holds up to 96 KiB."""
    if fresh := workspace.unwritten(proposal.notes, place):
        size = sum(
            len(each.model_dump_json().encode()) for each in (*place.run.work.workspace, *fresh)
        )
        if size > WORKSPACE_BYTES_MAX:
            yield f"The workspace holds {WORKSPACE_BYTES_MAX} bytes. Write less."


def answer_schema(report: Report, place: TeamNode) -> Iterator[str]:
    """`answer_schema`: an answer's output fits the agent's schema."""
    answer = report.answer
    if len(canonical(answer).encode()) > ANSWER_BYTES_MAX:
        yield f"The answer is larger than {ANSWER_BYTES_MAX} bytes."
    if answer.output is not None:
        yield from handoff_checks.misfits(answer.output, place.terms.output_schema, "The output")
    elif answer.status == "success" and not answer.hand_to:
        yield "A success needs an output."


def next_agent(report: Report, place: TeamNode) -> Iterator[str]:
    """`next_agent`: `hand_to` names at most one agent, to which this one may hand."""
    if len(report.answer.hand_to) > 1:
        yield f"One agent can take over, and this names {len(report.answer.hand_to)}. Choose one."
    for name in report.answer.hand_to:
        if name not in place.terms.can_handoff_to:
            yield f"{place.terms.name} may not hand to '{name}'."


def hidden_conflict(conclusion: Conclude, place: TeamNode) -> Iterator[str]:
    """`hidden_conflict`: a conclusion names every unresolved conflict. The run is then escalated,
    or its effects wait for approval with the risk `high`."""
    decision = conclusion.supervision
    if decision is None:
        yield "A team's conclusion needs the supervisor's decision."
        return
    entries = workspace.with_notes(conclusion.notes, place, place.run.updated_at)
    for conflict in conflicts_in(entries):
        if conflict.resolution_status == "resolved":
            continue
        if conflict.conflict_id not in decision.conflicts:
            yield f"The decision passes over the unresolved '{conflict.conflict_id}'."
        if decision.final_status == "ready_to_answer":
            yield f"The team is not ready to answer while '{conflict.conflict_id}' is unresolved."


ALWAYS = (own_part, provenance, authorship, labelling, blind_ruling, memory_scope, workspace_size)
DELEGATION = (
    handoff_checks.handoff_route,
    handoff_checks.handoff_authority,
    handoff_checks.requester_roles,
    handoff_checks.workflow_state,
    handoff_checks.handoff_context,
    handoff_checks.clearance,
    handoff_checks.repeated_handoff,
    handoff_checks.handoff_limit,
)
REPORT = (answer_schema, next_agent)
CONCLUSION = (hidden_conflict,)

BOUNDARIES = (
    own_part,
    authorship,
    labelling,
    blind_ruling,
    memory_scope,
    handoff_checks.handoff_route,
    handoff_checks.handoff_authority,
    handoff_checks.requester_roles,
    handoff_checks.workflow_state,
    handoff_checks.clearance,
)


def checks_for(proposal: Proposal) -> Sequence[Callable[[Any, TeamNode], Iterator[str]]]:
    match proposal:
        case Delegate():
            return (*ALWAYS, *DELEGATION)
        case Report():
            return (*ALWAYS, *REPORT)
        case Conclude():
            return (*ALWAYS, *CONCLUSION)
        case _:
            return ALWAYS


def _refs_in(proposal: Proposal) -> Iterator[str]:
    for note in proposal.notes:
        yield from note.evidence_refs
    if isinstance(proposal, Report):
        yield from proposal.answer.evidence_refs
    if isinstance(proposal, Delegate):
        yield from (ref for each in proposal.assignments for ref in each.evidence_refs)
