"""A team's shared workspace. Entries are superseded, never overwritten."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal, get_args

from pydantic import Field, StringConstraints

from casewright_contracts.values import Frozen, Id

CONTENT_LENGTH_MAX = 2000

MemoryScope = Literal["none", "run", "conversation", "case", "user", "tenant"]
MEMORY_SCOPES: tuple[MemoryScope, ...] = get_args(MemoryScope)
"""From the narrowest to the widest."""

EntryScope = Literal["run", "case", "tenant"]
EntryType = Literal["finding", "evidence", "assumption", "question", "decision", "risk", "draft"]

Words = Annotated[str, StringConstraints(max_length=CONTENT_LENGTH_MAX)]
Refs = Annotated[tuple[Words, ...], Field(max_length=500)]
Labels = Annotated[tuple[Id, ...], Field(max_length=20)]
Confidence = Annotated[float, Field(ge=0, le=1)]


def is_wider(scope: MemoryScope, other: MemoryScope) -> bool:
    return MEMORY_SCOPES.index(scope) > MEMORY_SCOPES.index(other)


class Note(Frozen):
    """What an agent wants written. The orchestrator makes a `WorkspaceEntry` of it."""

    entry_type: EntryType = "finding"
    """`finding`, `evidence`, `assumption`, `question`, `risk`, `draft` or `decision`."""
    content: Words
    """Up to 2,000 characters."""
    evidence_refs: Refs = Field(default=(), description="A finding or evidence must have some.")
    confidence: Confidence | None = None
    subject: Id | None = Field(default=None, description="The question that it takes a stand on.")
    stance: Id | None = Field(default=None, description="Two on one subject are a conflict.")
    """Findings with different stances on one subject are a conflict."""
    supersedes: Id | None = Field(default=None, description="An entry of the same agent.")
    restricted: Labels = Field(default=(), description="The clearances needed to see it.")
    scope: EntryScope = Field(default="run", description="Who may recall it after the run.")
    """`run`, `case` or `tenant`. The last two are kept after the run concludes, for tools to
    recall."""


class WorkspaceEntry(Note):
    entry_id: str
    run_id: str
    author_agent: str
    created_at: datetime
    superseded_by: str | None = None


class Conflict(Frozen):
    conflict_id: str
    subject: str
    agents_involved: tuple[str, ...]
    description: str
    evidence_refs: tuple[str, ...]
    resolution_status: Literal["unresolved", "resolved", "escalated"]
    entries: tuple[str, ...] = Field(description="The findings that disagree.")
    dissent: tuple[str, ...] = Field(description="Those of them that no decision has followed.")
    resolved_by: str | None = Field(default=None, description="The entry of that decision.")


def standing(entries: Sequence[WorkspaceEntry]) -> list[WorkspaceEntry]:
    return [entry for entry in entries if entry.superseded_by is None]


def conflicts_in(entries: Sequence[WorkspaceEntry]) -> tuple[Conflict, ...]:
    """Conflicts are worked out from the entries, so no agent can forget or withhold one."""
    by_subject: dict[str, list[WorkspaceEntry]] = defaultdict(list)
    for entry in standing(entries):
        if entry.subject and entry.stance and entry.entry_type in ("finding", "decision"):
            by_subject[entry.subject].append(entry)
    return tuple(filter(None, (_conflict(*each) for each in by_subject.items())))


def _conflict(subject: str, stands: Sequence[WorkspaceEntry]) -> Conflict | None:
    findings = [entry for entry in stands if entry.entry_type == "finding"]
    if len({entry.stance for entry in findings}) < 2:
        return None
    # A finding that comes after a decision opens the question again.
    ruling = stands[-1] if stands[-1].entry_type == "decision" else None
    stances: dict[str, dict[str, None]] = defaultdict(dict)
    for entry in findings:
        stances[entry.author_agent][f"'{entry.stance}'"] = None
    views = (f"{agent} finds {' as well as '.join(each)}" for agent, each in stances.items())
    return Conflict(
        conflict_id=f"conflict:{subject}",
        subject=subject,
        agents_involved=tuple(stances),
        description=f"On {subject}, {' but '.join(views)}.",
        evidence_refs=tuple(dict.fromkeys(ref for e in findings for ref in e.evidence_refs)),
        resolution_status="resolved" if ruling else "unresolved",
        entries=tuple(entry.entry_id for entry in findings),
        dissent=tuple(e.entry_id for e in findings if not ruling or e.stance != ruling.stance),
        resolved_by=ruling.entry_id if ruling else None,
    )
