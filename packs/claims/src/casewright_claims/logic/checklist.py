"""The state of each document that a policy names, and what became of each file."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from casewright_claims.logic import phrases
from casewright_claims.types.claim import Claim, Receipt
from casewright_claims.types.files import Attachments, FoundDocument, ListedFile, Sighting, Verdict
from casewright_claims.types.policy import PolicyVersion, Requirement
from casewright_claims.types.result import ChecklistItem, DocumentReport, FileReport, State
from casewright_claims.types.text import bare, listing, one_line, sentence
from casewright_contracts.comparisons import Check
from casewright_contracts.languages import Words
from casewright_contracts.rulings import Ruled
from casewright_documents import reasons
from casewright_documents.checks import CaseFacts, Fault, FaultKind, FiledDocument
from casewright_documents.model import ALSO_MEETS
from casewright_documents.periods import in_words
from casewright_documents.requirements import Assessment, assess, demanded, unchecked

CHECKS_SHOWN_MAX = 120
"""In one checklist, which must fit in a message."""

NOT_ASKED_FOR = "It counts, but this policy does not ask for it."

_SET_ASIDE_SHOWN_MAX = 2
_TO_CONFIRM = "A person must confirm the judgement."
_UNSEEN = "It is recorded as received, and no file shows this."
_VERDICTS: dict[FaultKind, Verdict] = {
    "someone_else": "misfiled",
    "other_incident": "misfiled",
    "expired": "unrelated",
    "too_old": "unrelated",
    "unreadable": "doubtful",
}


Refused = Literal["refused"]
_REFUSED: Refused = "refused"
Faults = Mapping[int, Fault | Refused | None]


@dataclass(frozen=True)
class DocumentStatus:
    """What the case, the mailroom and the files say about a required document."""

    requirement: Requirement
    listed: bool
    """Whether the case's `received_documents` names it."""
    receipt: Receipt | None
    """The mailroom's entry that stands."""
    sightings: tuple[Sighting, ...]
    """What the files hold of its type, whether that counts or not."""
    assessment: Assessment
    """Of those that are filled in, in their order."""
    in_doubt: bool
    """A file may hold it, though it was not found."""
    ruling: Ruled | None
    """A handler has accepted or waived it, or refused what had come by then."""
    refused: tuple[Sighting, ...]

    @property
    def is_excused(self) -> bool:
        return self.ruling is not None and self.ruling.kind != "refuse"

    @cached_property
    def faults(self) -> list[tuple[Sighting, Fault | None]]:
        filled = [each for each in self.sightings if each.document.counts]
        return [(s, c.fault) for s, c in zip(filled, self.assessment.documents, strict=True)]

    @property
    def found(self) -> Sighting | None:
        """One of the documents, if they are enough."""
        passed = [each for each, fault in self.faults if not fault]
        enough = self.assessment.outcome == "met"
        return min(passed, key=lambda each: each.document.judged) if enough else None

    @property
    def is_recorded(self) -> bool:
        """Whether it is said to have arrived, without a look at the files."""
        return not self.receipt.denies if self.receipt else self.listed

    @property
    def is_disputed(self) -> bool:
        denied = self.receipt and self.receipt.denies and not self.is_excused
        return bool(denied and (self.listed or self.found))

    @property
    def state(self) -> State:
        """Before any doubt about other files. What a file plainly says beats a record."""
        outcome = self.assessment.outcome
        if self.ruling and self.is_excused:
            return "present" if self.ruling.kind == "accept" else "not_required"
        if self.is_disputed or outcome == "other_incident":
            return "conflicting"
        if outcome == "met":
            return "present"
        if not self.is_recorded:
            return "undetermined" if outcome == "unclear" else "missing"
        kinds = {fault.kind if fault else None for _, fault in self.faults}
        if kinds <= {"unreadable"}:
            return "present"
        if outcome == "unclear":
            return "undetermined"
        # The record may mean this very file, or a paper of the customer's own.
        return "conflicting" if kinds == {"someone_else"} else "missing"


def case_facts(claim: Claim) -> CaseFacts | None:
    if claim.incident_date is None:
        return None
    amount = claim.fact("amount") if claim.amount is None else f"{claim.amount:.2f}"
    return CaseFacts(
        day=claim.incident_date,
        name=claim.claimant if any(map(str.isalpha, claim.claimant or "")) else None,
        reference=claim.insured_ref if bare(claim.insured_ref or "") else None,
        is_incident=claim.is_claim,
        values=claim.facts | ({"total": amount} if amount else {}),
    )


def document_statuses(
    claim: Claim, policy: PolicyVersion, receipts: Sequence[Receipt], attached: Attachments
) -> dict[str, DocumentStatus]:
    """If several entries for one code apply, the first that is not met stands for them."""
    case, statuses = case_facts(claim), {}
    assert case, "A version is chosen by the date."
    for code, entries in policy.documents.items():
        spellings = {spelling for each in entries for spelling in each.spellings}
        ruling = claim.ruling_on(code)
        logged = [entry for entry in receipts if bare(entry.document) in spellings]
        listed = any(bare(name) in spellings for name in claim.received_documents)
        held = attached
        if ruling and ruling.kind == "refuse":
            logged = [entry for entry in logged if entry.at and entry.at > ruling.at]
            listed = listed and not ruling.then["listed"]
            since = (f for f in attached.files if f.sha256[:16] not in ruling.then["files"])
            held = attached.model_copy(update={"files": tuple(since)})
        types = _types_meeting(spellings, claim, policy)
        every = [s for s in attached.sightings if bare(s.document.type) in types]
        sightings = tuple(s for s in held.sightings if bare(s.document.type) in types)
        applying = [each for each in entries if each.applies(claim)] or entries[:1]
        filed = [_filed(each, applying[0]) for each in sightings if each.document.counts]
        assessed = [(each, assess(filed, case, each)) for each in applying]
        requirement, assessment = min(assessed, key=lambda pair: pair[1].outcome == "met")
        statuses[code] = DocumentStatus(
            requirement=requirement,
            listed=listed,
            receipt=max(logged, key=lambda entry: entry.precedence, default=None),
            sightings=sightings,
            assessment=assessment,
            in_doubt=held.leave_doubt,
            ruling=ruling,
            refused=tuple(s for s in every if s not in sightings) if ruling else (),
        )
    return statuses


def _types_meeting(spellings: Set[str], claim: Claim, policy: PolicyVersion) -> set[str]:
    """A utility bill serves as an `INVOICE` too, unless the case needs a utility bill as well."""
    also = {bare(code) for code, met in ALSO_MEETS.items() if spellings & set(map(bare, met))}
    if also:
        also -= {s for e in policy.required_documents if e.applies(claim) for s in e.spellings}
    return {*spellings, *also}


def _filed(sighting: Sighting, requirement: Requirement) -> FiledDocument:
    file, found = sighting
    return FiledDocument(
        type=found.kind or found.type,
        label=found.label or requirement.name,
        file=file.name,
        sha256=file.sha256,
        fields=found.fields,
        matches=found.matches,
        vouched=found.vouched,
    )


def build_checklist(
    claim: Claim, policy: PolicyVersion, statuses: Mapping[str, DocumentStatus]
) -> tuple[ChecklistItem, ...]:
    """Each required document's state, from the case's list, the mailroom's log and the files.

    One that is recorded as received is present if the files hold none, or only ones with unreadable
    values. Its `count`, `max_age` and `covers` are then unchecked. It is missing if those in the
    files have expired, or are too old, too few or too short. If they are all someone else's, that
    is a conflict. One that the mailroom denies, and that is neither listed nor in a file, is
    missing.
    """
    room = max(2, CHECKS_SHOWN_MAX // max(1, sum(bool(h.faults) for h in statuses.values())))
    return tuple(
        _item(claim, entries, statuses[code], room) for code, entries in policy.documents.items()
    )


def pending_confirmation(
    judged: Sequence[ChecklistItem], found: Sequence[ChecklistItem]
) -> tuple[ChecklistItem, ...] | None:
    """The checklist to show if only a model's judgements complete it. `found` is without them.

    This is the wall against a model that a document has talked round: whatever it says, and
    whichever way that works, a case that code would not complete waits for a person.
    """
    met = ("present", "not_required")
    unmet = {item.code for item in found if item.state not in met}
    if not unmet or any(item.state not in met for item in judged):
        return None
    return tuple(
        item.model_copy(update={"state": "undetermined", "reason": f"{item.reason} {_TO_CONFIRM}"})
        if item.code in unmet
        else item
        for item in judged
    )


def requests_of(
    checklist: Sequence[ChecklistItem], statuses: Mapping[str, DocumentStatus]
) -> dict[str, Words]:
    """Under each missing document, the letter says what was wrong with what was sent.

    It never repeats another person's name or reference. A handler's reason for refusing a document
    is left out if it would, if the file is restricted, or if the correction has set
    `tell_customer` to false.
    """
    # Each item's `request` in every language, by its code.
    return {item.code: _request(statuses[item.code]) for item in checklist if item.request}


def unknown_listings(claim: Claim, policy: PolicyVersion) -> list[str]:
    """What the case lists as received that the policy has no word for: often a typing slip."""
    known = {spelling for each in policy.required_documents for spelling in each.spellings}
    return [name for name in claim.received_documents if bare(name) not in known]


def _item(
    claim: Claim, entries: Sequence[Requirement], status: DocumentStatus, room: int
) -> ChecklistItem:
    requirement, found = status.requirement, status.found
    checks: list[Check] = []
    if requirement.applies(claim) and status.ruling and status.is_excused:
        state, reason, checks = (status.state, _ruled(status.ruling), status.assessment.checks)
    elif requirement.applies(claim):
        state, reason = _state_and_reason(status)
        if status.ruling:
            reason = f"{_ruled(status.ruling)} Since then: {reason}"
        if requirement.when:
            reason = f"Required because {_conditions(requirement)}. {reason}"
        checks = status.assessment.checks
        if state == "present" and not found:
            checks = [*unchecked(requirement, _UNSEEN), *(c for c in checks if c.file)]
    else:
        state, reason = _exemption(claim, entries)
    if len(checks) > room:
        more = f"{len(checks) - room + 1} more were made, for which there is no room here."
        checks[room - 1 :] = [Check(label="Other checks", outcome="unchecked", note=more)]
    return ChecklistItem(
        code=requirement.code,
        name=requirement.name,
        state=state,
        reason=reason,
        file=found.file.name if found else None,
        page=found.document.page if found else None,
        checks=tuple(checks),
        request=_request(status).en or None if state == "missing" else None,
    )


def _request(status: DocumentStatus) -> Words:
    return Words.join(dict.fromkeys(_requests(status)))


def _requests(status: DocumentStatus) -> Iterator[Words]:
    """Made only of fixed words, dates and a handler's reason, so no stranger's name is in it."""
    if status.ruling and not status.sightings:
        message = one_line(status.ruling.message or "")
        yield Words.same(sentence(message)) if message else phrases.NOTHING_ACCEPTED
    set_aside = [each.document for each in status.sightings if not each.document.counts]
    for document in set_aside[:_SET_ASIDE_SHOWN_MAX]:
        sent = reasons.sent(document.label or status.requirement.name)
        if document.refusal:
            yield phrases.SENT_IS_REFUSED.fill(sent=sent, reason=sentence(document.refusal))
        elif document.matches is None:
            continue
        elif document.verdict == "blank":
            yield phrases.SENT_IS_BLANK.fill(sent=sent)
        elif document.verdict == "misfiled":
            yield phrases.SENT_IS_MISFILED.fill(sent=sent)
    yield status.assessment.request if status.faults else demanded(status.requirement)


def _exemption(claim: Claim, entries: Sequence[Requirement]) -> tuple[State, str]:
    rule = f"Required only when {', or when '.join(map(_conditions, entries))}"
    if any(each.applies(claim) is None for each in entries):
        return "undetermined", f"{rule}, which the case does not say."
    return "not_required", f"{rule}."


def _ruled(ruling: Ruled) -> str:
    verb = {"accept": "accepted it", "waive": "waived it", "refuse": "refused what had come"}
    return f"A handler ({ruling.by}) {verb[ruling.kind]} on {in_words(ruling.at.date())}."


def _state_and_reason(status: DocumentStatus) -> tuple[State, str]:
    state, found, failed = status.state, status.found, status.assessment.reason
    logged = _logged(status.receipt) if status.receipt else None
    shown = f"Found in {found.place}" if found else "Listed as received"
    if found and found.document.judged:
        shown += ", in a model's judgement"
    if found and found.file.correction:
        shown += ", by a handler's correction"
    if status.is_disputed:
        return state, f"{shown}, but the {logged}."
    recorded = f"The {logged}" if logged else shown
    if state == "present":
        return state, f"{shown if found else recorded}."
    if status.faults:
        told = [f"{recorded}." * bool(logged or status.listed), failed]
    else:
        told = [f"The {logged}." if logged else "Neither listed nor logged as received."]
    set_aside = [each for each in status.sightings if not each.document.counts]
    told += map(_set_aside, set_aside[:_SET_ASIDE_SHOWN_MAX])
    if state == "missing" and status.in_doubt:
        state, told = "undetermined", [*told, "It may be in an unreadable or doubtful file."]
    return state, " ".join(filter(None, told))


def _set_aside(sighting: Sighting) -> str:
    return f"Not counted: {sighting.place}. {sentence(sighting.document.reason)}"


def _logged(receipt: Receipt) -> str:
    when = f"on {in_words(receipt.at.date())}" if receipt.at else "with no date"
    return f"mailroom logged it as {receipt.status.replace('_', ' ')} {when}"


def _conditions(requirement: Requirement) -> str:
    return listing(map(str, requirement.when))


def report_files(
    attached: Attachments, claim: Claim, policy: PolicyVersion | None
) -> tuple[FileReport, ...]:
    if policy is None:
        return tuple(report_file(file) for file in attached.files)
    faults: dict[int, Fault | Refused | None] = {}
    for code, status in document_statuses(claim, policy, (), attached).items():
        if any(each.applies(claim) is not False for each in policy.documents[code]):
            accepted = status.is_excused and status.state == "present"
            faults |= {id(s.document): None if accepted else fault for s, fault in status.faults}
            faults |= {id(sighting.document): _REFUSED for sighting in status.refused}
    return tuple(report_file(file, faults) for file in attached.files)


def report_file(file: ListedFile, faults: Faults | None = None) -> FileReport:
    """`faults` has an entry under the `id` of each document that the case needs, if known."""
    nothing_found = None if file.documents else "No document was found in it."
    return FileReport(
        name=file.name,
        sha256=file.sha256,
        readable=not file.problems,
        reason=" ".join(map(sentence, file.problems)) or nothing_found,
        documents=tuple(_report(each, faults) for each in file.documents),
    )


def _report(document: FoundDocument, faults: Faults | None) -> DocumentReport:
    verdict, reason = document.verdict, sentence(document.reason)
    if document.counts and faults is not None:
        if id(document) not in faults:
            reason += f" {NOT_ASKED_FOR}"
        elif (fault := faults[id(document)]) == _REFUSED:
            verdict, reason = "unrelated", "A handler has refused it."
        elif isinstance(fault, Fault):
            verdict, reason = _VERDICTS[fault.kind], f"It {fault.text}."
    return DocumentReport(
        type=document.type,
        pages=document.pages,
        counts=verdict == "counts",
        reason=reason,
        verdict=verdict if document.matches else None,
        fields=document.fields if document.matches else None,
    )
