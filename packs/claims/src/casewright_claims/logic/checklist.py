"""The state of each document that a policy names, and what became of each file."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass

from casewright_claims.types.claim import Claim, Receipt
from casewright_claims.types.files import Attachments, FoundDocument, ListedFile, Sighting
from casewright_claims.types.policy import PolicyVersion, Requirement
from casewright_claims.types.result import ChecklistItem, DocumentReport, FileReport, State
from casewright_claims.types.text import bare, in_words, listing, sentence


@dataclass(frozen=True)
class Holding:
    listed: bool
    """Whether the case's `received_documents` names it."""
    receipt: Receipt | None
    """The mailroom's entry that stands."""
    sightings: tuple[Sighting, ...]
    """What the files hold of its type, whether that counts or not."""

    @classmethod
    def of(
        cls,
        document: Sequence[Requirement],
        claim: Claim,
        receipts: Sequence[Receipt],
        attached: Attachments,
    ) -> "Holding":
        spellings = {spelling for each in document for spelling in each.spellings}
        entries = [entry for entry in receipts if bare(entry.document) in spellings]
        return cls(
            listed=any(bare(name) in spellings for name in claim.received_documents),
            receipt=max(entries, key=lambda entry: entry.precedence, default=None),
            sightings=tuple(s for s in attached.sightings if bare(s.document.type) in spellings),
        )

    @property
    def found(self) -> Sighting | None:
        counted = [each for each in self.sightings if each.document.counts]
        return min(counted, key=lambda each: each.document.judged, default=None)

    @property
    def is_recorded(self) -> bool:
        """Whether it is present without a look at the files."""
        return not self.receipt.denies if self.receipt else self.listed

    @property
    def is_present(self) -> bool:
        return self.is_recorded or (self.receipt is None and self.found is not None)

    @property
    def is_disputed(self) -> bool:
        return not self.is_present and (self.listed or self.found is not None)


_SET_ASIDE_SHOWN_MAX = 2


def holdings_of(
    claim: Claim, policy: PolicyVersion, receipts: Sequence[Receipt], attached: Attachments
) -> dict[str, Holding]:
    return {
        code: Holding.of(document, claim, receipts, attached)
        for code, document in policy.documents.items()
    }


def build_checklist(
    claim: Claim, policy: PolicyVersion, holdings: Mapping[str, Holding], *, in_doubt: bool
) -> tuple[ChecklistItem, ...]:
    """`in_doubt` says that a file may hold a document that was not found."""
    return tuple(
        _item(claim, document, holdings[code], in_doubt)
        for code, document in policy.documents.items()
    )


def unknown_listings(claim: Claim, policy: PolicyVersion) -> list[str]:
    """What the case lists as received that the policy has no word for: often a typing slip."""
    known = {spelling for each in policy.required_documents for spelling in each.spellings}
    return [name for name in claim.received_documents if bare(name) not in known]


def _item(
    claim: Claim, document: Sequence[Requirement], holding: Holding, in_doubt: bool
) -> ChecklistItem:
    applying = next((each for each in document if each.applies(claim)), None)
    if applying is None:
        state, reason = _exemption(claim, document)
    else:
        state, reason = _standing(holding, in_doubt)
        if applying.when:
            reason = f"Required because {_conditions(applying)}. {reason}"
    named = applying or document[0]
    found = holding.found
    return ChecklistItem(
        code=named.code,
        name=named.name,
        state=state,
        reason=reason,
        file=found.file.name if found else None,
        page=found.document.page if found else None,
    )


def _exemption(claim: Claim, document: Sequence[Requirement]) -> tuple[State, str]:
    rule = f"Required only when {', or when '.join(map(_conditions, document))}"
    if any(each.applies(claim) is None for each in document):
        return "undetermined", f"{rule}, which the case does not say."
    return "not_required", f"{rule}."


def _standing(holding: Holding, in_doubt: bool) -> tuple[State, str]:
    logged = _logged(holding.receipt) if holding.receipt else None
    shown = f"Found in {holding.found.place}" if holding.found else "Listed as received"
    if holding.found and holding.found.document.judged:
        shown += ", in a model's judgement"
    if holding.found and holding.found.file.correction:
        shown += ", by a handler's correction"
    if holding.is_present:
        return "present", f"The {logged}." if logged and not holding.found else f"{shown}."
    if holding.is_disputed:
        return "conflicting", f"{shown}, but the {logged}."
    reasons = [f"The {logged}." if logged else "Neither listed nor logged as received."]
    reasons += map(_set_aside, holding.sightings[:_SET_ASIDE_SHOWN_MAX])
    if in_doubt:
        return "undetermined", " ".join([*reasons, "It may be in an unreadable or doubtful file."])
    return "missing", " ".join(reasons)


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
    asked = None if policy is None else _asked(claim, policy)
    return tuple(report_file(file, asked) for file in attached.files)


def report_file(file: ListedFile, asked: Set[str] | None = None) -> FileReport:
    """`asked` holds the spellings of the documents that the case needs, if those are known."""
    nothing_found = None if file.documents else "No document was found in it."
    return FileReport(
        name=file.name,
        sha256=file.sha256,
        readable=not file.problems,
        reason=" ".join(map(sentence, file.problems)) or nothing_found,
        documents=tuple(_report(each, asked) for each in file.documents),
    )


def _asked(claim: Claim, policy: PolicyVersion) -> set[str]:
    needed = [
        document
        for document in policy.documents.values()
        if any(each.applies(claim) is not False for each in document)
    ]
    return {spelling for document in needed for each in document for spelling in each.spellings}


def _report(document: FoundDocument, asked: Set[str] | None) -> DocumentReport:
    reason = sentence(document.reason)
    if document.counts and asked is not None and bare(document.type) not in asked:
        reason += " It counts, but this policy does not ask for it."
    return DocumentReport(
        type=document.type, pages=document.pages, counts=document.counts, reason=reason
    )
