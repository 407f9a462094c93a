"""A result as one reviewer may see it, for `findings.html`. None stands for what is restricted.

Templates get nothing but this, so none can show by mistake what the reviewer is not cleared for.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import urlencode

from casewright_approval.console.views.labelled import Shown, labelled
from casewright_approval.console.views.refs import record_in_words, topics_in_words
from casewright_approval.console.visits import Visit
from casewright_approval.reviewers.accounts import Account
from casewright_contracts.case_files import EVERY_CLEARANCE, Restrictions
from casewright_contracts.comparisons import Check, CheckedPage
from casewright_contracts.handoffs import TeamReport
from casewright_contracts.judgements import Judgement, Suggestion
from casewright_contracts.marks import MARKS_MAX, Mark, mark_of
from casewright_contracts.observations import Evidence
from casewright_contracts.result_parts import (
    Assessment,
    File,
    Line,
    ResultParts,
    other_fields,
    parts_of,
)
from casewright_contracts.runs import Result
from casewright_contracts.workspace import Conflict, WorkspaceEntry, standing
from casewright_runtime.http.problems import HttpProblem

Labels = Mapping[str, tuple[str, ...]]
"""The clearances that a file needs, by its hash."""

Said = TypeVar("Said", bound=Shown)


@dataclass(frozen=True)
class Citation:
    source: str
    ref: str
    page: int | None
    quote: str | None
    image: str | None
    text: str | None
    """The address of what was read on the page, which a file with no picture has too."""
    sha256: str


@dataclass(frozen=True)
class Dispute:
    status: str
    description: str
    sides: list[WorkspaceEntry]
    ruling: WorkspaceEntry | None


@dataclass(frozen=True)
class TeamView:
    status: str | None
    rationale: str | None
    entries: dict[str, list[WorkspaceEntry | None]]
    """By type."""
    conflicts: list[Dispute | None]
    dissent: list[WorkspaceEntry | None]
    missing: list[str | None]

    @property
    def contested(self) -> bool:
        return bool(self.conflicts or self.dissent or "risk" in self.entries)


@dataclass(frozen=True)
class Advice:
    """What a model has judged, suggested and said."""

    judgements: list[Judgement | None]
    if_confirmed: str | None
    suggestion: Suggestion | None
    words: str | None
    is_withheld: bool
    """It has a suggestion or words that the reviewer may not see."""

    @property
    def is_empty(self) -> bool:
        return not (self.judgements or self.suggestion or self.words or self.is_withheld)


@dataclass(frozen=True)
class FindingsView:
    case_id: str
    code: str
    explanation: str | None
    lacking: list[str]
    """The clearances for want of which something is left out."""
    checklist: list[Line]
    citations: list[Citation | None]
    files: list[File | None]
    assessment: Assessment | None
    team: TeamView | None
    others: dict[str, Shown | None]
    advice: Advice
    cautions: tuple[str | None, ...]

    @property
    def names(self) -> dict[str | None, str]:
        return {line.code: line.name for line in self.checklist}

    def marked(self, sha256: str, page: int, quotes: Iterable[str]) -> str:
        marks = list(dict.fromkeys(map(mark_of, filter(None, quotes))))[:MARKS_MAX]
        return _picture(self.case_id, sha256, page, marks)

    def checks_of(self, judged: Judgement) -> list[Check]:
        made = (check for line in self.checklist for check in line.checks)
        return [c for c in made if c.sha256 == judged.sha256 and c.page in (None, *judged.pages)]

    def picture(self, page: CheckedPage) -> str:
        return _picture(self.case_id, page.sha256 or "", page.page or 1, page.marks)


class _Screen:
    """What a reviewer may not see of one result."""

    def __init__(
        self, result: Result, files: Sequence[File], account: Account, now: Labels
    ) -> None:
        self._account = account
        entries = result.team.workspace if result.team else ()
        then = {each.sha256 for each in result.evidence if not account.may_see(each.restricted)}
        held = {each.sha256 for each in result.evidence} | {each.sha256 for each in files}
        since = {h for h in held - then if not account.may_see(now.get(h, ()))}
        self._hashes = then | since
        # The team took such a file for open, so its entries may repeat it and bear no label.
        self._outdated = bool(since)
        if not account.may_see([EVERY_CLEARANCE]):
            # Nothing says that a file is open if it is neither cited nor known to the gateway.
            self._hashes |= held - {each.sha256 for each in result.evidence} - now.keys()
        closed = [each for each in result.evidence if each.sha256 in self._hashes]
        self._refs = {each.ref for each in closed}
        self._phrases = {each.quote for each in closed if each.quote}
        self._phrases |= {file.name for file in files if file.sha256 in self._hashes}
        labels = {label for each in entries for label in each.restricted}
        labels |= {label for each in closed for label in each.restricted}
        labels |= {label for each in since for label in now[each]}
        self.lacking = sorted(label for label in labels if not account.may_see([label]))

    def allows(self, sha256: str) -> bool:
        return sha256 not in self._hashes

    def allows_refs(self, refs: Iterable[str]) -> bool:
        return not self._outdated and self._refs.isdisjoint(refs)

    def uncited(self, text: Said) -> Said | None:
        """Words that cite nothing may rest on anything, and a model may have reworded it."""
        return None if self.lacking or self._is_named_in(str(text)) else text

    def entry(self, entry: WorkspaceEntry) -> WorkspaceEntry | None:
        cleared = self._account.may_see(entry.restricted)
        return entry if cleared and self.allows_refs(entry.evidence_refs) else None

    def line(self, line: Line) -> Line:
        made = line.checks
        if all(self.allows(each.sha256 or "") for each in made) and not self._is_named_in(
            " ".join(filter(None, [line.file, line.reason, *(each.note for each in made)]))
        ):
            return line
        # What is checked of no single file, such as a period, is worked out from all of them.
        kept = tuple(
            each
            for each in made
            if each.sha256 and self.allows(each.sha256) and not self._is_named_in(each.note or "")
        )
        hidden = dict.fromkeys(("reason", "file", "page", "request"))
        return line.model_copy(update={**hidden, "checks": kept})

    def _is_named_in(self, text: str) -> bool:
        return any(phrase in text for phrase in self._phrases)


async def restrictions_now(visit: Visit, case_id: str) -> Labels | None:
    """None if the gateway cannot say. Someone with every clearance need not wait for it."""
    if visit.caller.clearance is None:
        return {}
    path = "/v1/case-files/restrictions"
    try:
        found = await visit.console.clients.gateway.get(
            visit.caller, path, Restrictions, case_id=case_id
        )
    except HttpProblem:
        return None
    return found.files


def prepare(result: Result, case_id: str, account: Account, now: Labels | None) -> FindingsView:
    """A reviewer who lacks a clearance sees "Restricted" in place of:

    - citations with that label, their quotations and pictures, and their files' names and reports;
    - workspace entries with the label or such a citation, and conflicts that rest on them;
    - the reason of a checklist line that rests on such a file, and the values read from it;
    - text that cites nothing and so may rest on anything: the explanation, the supervisor's
      rationale, missing evidence, and the pack's other fields.

    Restrictions are looked up for every view, so they cover earlier runs too. If a file was
    restricted after the run, all of a team's entries are hidden. If the gateway cannot answer, or
    the case has been removed, every file needs the clearance `*`.
    """
    fields = result.model_dump(mode="json")
    parts = parts_of(fields)
    checklist, files, assessment = parts.checklist, parts.files, parts.escalation
    if now is None:
        cited = (each.sha256 for each in result.evidence if each.page or each.quote)
        now = dict.fromkeys([*cited, *(file.sha256 for file in files)], (EVERY_CLEARANCE,))
    screen = _Screen(result, files, account, now)
    rest = labelled(other_fields(fields, parts))
    others = {name: screen.uncited(value) for name, value in rest.items()}
    if assessment and not screen.allows_refs(assessment.citations):
        assessment, others["Escalation"] = None, None
    names = {file.sha256: file.name for file in files}
    explanation = topics_in_words(result.decision.explanation, checklist)
    for caution in parts.cautions:  # They are shown by themselves.
        explanation = explanation.replace(f" {caution}", "")
    return FindingsView(
        case_id=case_id,
        code=result.decision.code,
        explanation=screen.uncited(explanation),
        lacking=screen.lacking,
        checklist=[screen.line(each) for each in checklist],
        citations=[
            _citation(each, case_id, names.get(each.sha256)) if screen.allows(each.sha256) else None
            for each in result.evidence
        ],
        files=[file if screen.allows(file.sha256) else None for file in files],
        assessment=assessment,
        team=_team(result.team, screen, checklist) if result.team else None,
        others=others,
        advice=_advice(parts, screen),
        cautions=tuple(map(screen.uncited, parts.cautions)),
    )


def _advice(parts: ResultParts, screen: _Screen) -> Advice:
    suggestion, words = parts.suggested_ruling, parts.model_says
    is_withheld = bool(suggestion or words) and screen.uncited(f"{suggestion} {words}") is None
    return Advice(
        judgements=[each if screen.allows(each.sha256) else None for each in parts.judgements],
        if_confirmed=parts.if_confirmed,
        suggestion=None if is_withheld else suggestion,
        words=None if is_withheld else words,
        is_withheld=is_withheld,
    )


def _citation(evidence: Evidence, case_id: str, file_name: str | None) -> Citation:
    image = text = None
    if evidence.page or file_name:
        marks = [mark_of(evidence.quote)] if evidence.quote else []
        image = _picture(case_id, evidence.sha256, evidence.page or 1, marks)
        query = {"case_id": case_id, "sha256": evidence.sha256, "page": evidence.page or 1}
        text = f"/console/page-text?{urlencode(query)}"
    source = file_name or record_in_words(evidence.ref)
    page, quote = evidence.page, evidence.quote
    return Citation(source, evidence.ref, page, quote, image, text, evidence.sha256)


def _picture(case_id: str, sha256: str, page: int, marks: Sequence[Mark]) -> str:
    query = {"case_id": case_id, "sha256": sha256, "page": page, "mark": marks}
    return f"/console/page-image?{urlencode(query, doseq=True)}"


def _team(report: TeamReport, screen: _Screen, checklist: Sequence[Line]) -> TeamView:
    by_id = {entry.entry_id: screen.entry(entry) for entry in report.workspace}
    by_type: dict[str, list[WorkspaceEntry | None]] = {}
    for entry in standing(report.workspace):
        by_type.setdefault(entry.entry_type, []).append(by_id[entry.entry_id])

    def dispute(conflict: Conflict) -> Dispute | None:
        sides = [entry for each in conflict.entries if (entry := by_id.get(each))]
        if len(sides) < len(conflict.entries) or not screen.allows_refs(conflict.evidence_refs):
            return None
        ruling = by_id.get(conflict.resolved_by or "")
        description = topics_in_words(conflict.description, checklist)
        return Dispute(conflict.resolution_status, description, sides, ruling)

    supervisor = report.supervisor
    rationale = topics_in_words(supervisor.rationale, checklist) if supervisor else None
    return TeamView(
        status=supervisor.final_status if supervisor else None,
        rationale=None if rationale is None else screen.uncited(rationale),
        entries=by_type,
        conflicts=[dispute(each) for each in report.conflicts],
        dissent=[by_id.get(each) for each in report.dissent],
        missing=[screen.uncited(each) for each in report.missing_evidence],
    )
