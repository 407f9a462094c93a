"""Writes agents' notes into the run's workspace."""

from collections.abc import Sequence
from datetime import datetime

from casewright_contracts.proposals import Proposal
from casewright_contracts.workspace import Note, WorkspaceEntry, conflicts_in
from casewright_orchestrator.core.teams.tree import TeamNode
from casewright_orchestrator.core.turn import Turn

_SAID = set(Note.model_fields) - {"restricted"}


def unwritten(notes: Sequence[Note], place: TeamNode) -> list[Note]:
    """A planner is replayed, so it proposes its notes again with every step."""
    if not notes:
        return []
    own = [entry for entry in place.run.work.workspace if entry.author_agent == place.terms.name]
    written = {entry.model_dump_json(include=_SAID) for entry in own}
    fresh = {note.model_dump_json(include=_SAID): note for note in notes}
    return [note for said, note in fresh.items() if said not in written]


def labels_for(note: Note, place: TeamNode) -> tuple[str, ...]:
    replaced = [e for e in place.run.work.workspace if e.entry_id == note.supersedes]
    labels = {
        *note.restricted,
        *place.labels_on([note.content, note.subject, note.stance], note.evidence_refs),
        *(label for entry in replaced for label in entry.restricted),
    }
    return tuple(sorted(labels))


def with_notes(notes: Sequence[Note], place: TeamNode, now: datetime) -> tuple[WorkspaceEntry, ...]:
    work = place.run.work
    entries = list(work.workspace)
    for note in unwritten(notes, place):
        entry = WorkspaceEntry(
            **note.model_dump(include=_SAID),
            restricted=labels_for(note, place),
            entry_id=f"w{work.entries_made + len(entries) - len(work.workspace) + 1}",
            run_id=place.run.run_id,
            author_agent=place.terms.name,
            created_at=now,
        )
        mark = {"superseded_by": entry.entry_id}
        entries = [
            e.model_copy(update=mark) if e.entry_id == note.supersedes else e for e in entries
        ]
        entries.append(entry)
    return tuple(entries)


def write(turn: Turn, place: TeamNode, proposal: Proposal) -> None:
    """Keep what came with an allowed proposal."""
    run, before = turn.run, turn.run.work.workspace
    run.work.workspace = with_notes(proposal.notes, place, turn.world.now)
    if new := run.work.workspace[len(before) :]:
        run.work.entries_made += len(new)
        for entry in new:
            turn.record("workspace_write", agent=place.id, entry=entry)
        known = {(each.conflict_id, each.entries) for each in conflicts_in(before)}
        for conflict in conflicts_in(run.work.workspace):
            if (conflict.conflict_id, conflict.entries) not in known:
                turn.record("conflict_detected", agent=place.id, conflict=conflict)
    if proposal.supervision:
        turn.record("supervisor_decision", agent=place.id, decision=proposal.supervision)
