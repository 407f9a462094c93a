"""A result as one reviewer may see it, for `findings.html`. None stands for what is restricted.

Templates get nothing but this, so none can show by mistake what the reviewer is not cleared for.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import urlencode

from casewright_approval.console import shapes
from casewright_approval.console.labelled import Shown, labelled
from casewright_approval.console.shapes import Assessment, Check, File
from casewright_approval.reviewers.accounts import EVERY_CLEARANCE, Account
from casewright_contracts.handoffs import TeamReport
from casewright_contracts.observations import Evidence
from casewright_contracts.runs import Result
from casewright_contracts.workspace import Conflict, Entry, standing

Said = TypeVar("Said", bound=Shown)


@dataclass(frozen=True)
class Citation:
    source: str
    ref: str
    page: int | None
    quote: str | None
    image: str | None
    sha256: str


@dataclass(frozen=True)
class Dispute:
    status: str
    description: str
    sides: list[Entry]
    ruling: Entry | None


@dataclass(frozen=True)
class Team:
    status: str | None
    rationale: str | None
    entries: dict[str, list[Entry | None]]
    """By type."""
    conflicts: list[Dispute | None]
    dissent: list[Entry | None]
    missing: list[str | None]

    @property
    def contested(self) -> bool:
        return bool(self.conflicts or self.dissent or "risk" in self.entries)


@dataclass(frozen=True)
class Findings:
    code: str
    explanation: str | None
    lacking: list[str]
    """The clearances for want of which something is left out."""
    checklist: list[Check]
    citations: list[Citation | None]
    files: list[File | None]
    assessment: Assessment | None
    team: Team | None
    others: dict[str, Shown | None]


class _Screen:
    """What a reviewer may not see of one result."""

    def __init__(self, result: Result, files: Sequence[File], account: Account) -> None:
        self._account = account
        entries = result.team.workspace if result.team else ()
        closed = [each for each in result.evidence if not account.may_see(each.restricted)]
        self._refs = {each.ref for each in closed}
        self._hashes = {each.sha256 for each in closed}
        if not account.may_see([EVERY_CLEARANCE]):
            # Labels come with citations, so nothing says that a file which has none is open.
            self._hashes |= {f.sha256 for f in files} - {e.sha256 for e in result.evidence}
        self._phrases = {each.quote for each in closed if each.quote}
        self._phrases |= {file.name for file in files if file.sha256 in self._hashes}
        labels = {label for each in entries for label in each.restricted}
        labels |= {label for each in closed for label in each.restricted}
        self.lacking = sorted(label for label in labels if not account.may_see([label]))

    def allows(self, sha256: str) -> bool:
        return sha256 not in self._hashes

    def allows_refs(self, refs: Iterable[str]) -> bool:
        return self._refs.isdisjoint(refs)

    def uncited(self, text: Said) -> Said | None:
        """Words that cite nothing may rest on anything, and a model may have reworded it."""
        return None if self.lacking or self._is_named_in(str(text)) else text

    def entry(self, entry: Entry) -> Entry | None:
        cleared = self._account.may_see(entry.restricted)
        return entry if cleared and self.allows_refs(entry.evidence_refs) else None

    def check(self, check: Check) -> Check:
        if self._is_named_in(f"{check.file} {check.reason}"):
            return check.model_copy(update={"reason": None, "file": None, "page": None})
        return check

    def _is_named_in(self, text: str) -> bool:
        return any(phrase in text for phrase in self._phrases)


def prepare(result: Result, case_id: str, account: Account) -> Findings:
    fields = result.model_dump(mode="json", exclude=set(Result.model_fields))
    checklist = shapes.take(fields, "checklist", shapes.CHECKLIST) or ()
    files = shapes.take(fields, "files", shapes.FILES) or ()
    screen = _Screen(result, files, account)
    assessment = shapes.take(fields, "escalation", shapes.ASSESSMENT)
    rest = labelled({k: v for k, v in fields.items() if not shapes.repeats(v, checklist)})
    others = {name: screen.uncited(value) for name, value in rest.items()}
    if assessment and not screen.allows_refs(assessment.citations):
        assessment, others["Escalation"] = None, None
    names = {file.sha256: file.name for file in files}
    return Findings(
        code=result.decision.code,
        explanation=screen.uncited(result.decision.explanation),
        lacking=screen.lacking,
        checklist=[screen.check(each) for each in checklist],
        citations=[
            _citation(each, case_id, names.get(each.sha256)) if screen.allows(each.sha256) else None
            for each in result.evidence
        ],
        files=[file if screen.allows(file.sha256) else None for file in files],
        assessment=assessment,
        team=_team(result.team, screen) if result.team else None,
        others=others,
    )


def _citation(evidence: Evidence, case_id: str, file_name: str | None) -> Citation:
    image = None
    if evidence.page or file_name:
        query = {"case_id": case_id, "sha256": evidence.sha256, "page": evidence.page or 1}
        image = f"/console/page-image?{urlencode(query)}"
    source = file_name or evidence.ref
    return Citation(source, evidence.ref, evidence.page, evidence.quote, image, evidence.sha256)


def _team(report: TeamReport, screen: _Screen) -> Team:
    by_id = {entry.entry_id: screen.entry(entry) for entry in report.workspace}
    by_type: dict[str, list[Entry | None]] = {}
    for entry in standing(report.workspace):
        by_type.setdefault(entry.entry_type, []).append(by_id[entry.entry_id])

    def dispute(conflict: Conflict) -> Dispute | None:
        sides = [entry for each in conflict.entries if (entry := by_id.get(each))]
        if len(sides) < len(conflict.entries) or not screen.allows_refs(conflict.evidence_refs):
            return None
        ruling = by_id.get(conflict.resolved_by or "")
        return Dispute(conflict.resolution_status, conflict.description, sides, ruling)

    supervisor = report.supervisor
    return Team(
        status=supervisor.final_status if supervisor else None,
        rationale=screen.uncited(supervisor.rationale) if supervisor else None,
        entries=by_type,
        conflicts=[dispute(each) for each in report.conflicts],
        dissent=[by_id.get(each) for each in report.dissent],
        missing=[screen.uncited(each) for each in report.missing_evidence],
    )
