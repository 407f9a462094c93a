"""What the upload page says of a file. Like a letter, it has only fixed words, dates, the names of
requirements, and what a handler wrote for the customer."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from casewright_claims.logic.checklist import Holding, build_checklist
from casewright_claims.types.claim import Claim
from casewright_claims.types.files import FoundDocument, ListedFile, Verdict
from casewright_claims.types.policy import PolicyVersion
from casewright_claims.types.text import one_line, sentence
from casewright_contracts.feedback import FileFeedback, FileOutcome, Needed
from casewright_documents.checks import Fault, FaultKind

_REFUSED = "We have looked at it, and cannot accept it."
_NOT_ASKED_FOR = "It does not seem to be one of the documents that we asked for."
_LOCKED = "It is protected by a password. Please send a copy without one."
_UNREADABLE = "We could not read it. If it is a document, please send a sharp copy of each page."
_PARTLY_READ = "We could not read all of it."
_FOR_A_PERSON = "Someone will look at it."
_SET_ASIDE: dict[Verdict, str] = {
    "blank": "It is not filled in. Please fill it in and send it again.",
    "mention": "It speaks of a document, but is not that document. Please send the document.",
    "misfiled": "It bears the number of another case.",
    "doubtful": (
        "We could not tell whether it is what we asked for, so someone will look at it. "
        "If you have a clearer or fuller copy, please send it."
    ),
}
_WITHOUT_VALUES: dict[FaultKind, str] = {
    "someone_else": "is not about you",
    "other_incident": "is about another date",
    "expired": "has expired",
    "too_old": "is too old",
    "unreadable": "could not be read in full",
}


class _Note(NamedTuple):
    outcome: FileOutcome
    text: str


def on_file(
    file: ListedFile, holdings: Sequence[Holding] | None, *, unreadable: bool, private: bool
) -> FileFeedback:
    """`holdings` are those that the case may need, or None if no policy says which."""
    notes = [
        note
        for document in file.documents
        for note in _on_document(document, holdings or (), private)
    ]
    is_accepted = any(note.outcome == "accepted" for note in notes)
    if unreadable and not file.correction and not any(each.counts for each in file.documents):
        is_locked = any("password" in problem.casefold() for problem in file.problems)
        notes = [_Note("not_accepted", _LOCKED if is_locked else _UNREADABLE)]
        # It may be a photo that was asked for, or in a language that only a person can read.
        notes += [_Note("received", _FOR_A_PERSON)] if file.doubts and not is_locked else []
    elif file.problems and not file.correction:
        notes.append(_Note("not_accepted", _PARTLY_READ))
    elif not notes and holdings is None:
        notes = [_Note("received", _FOR_A_PERSON)]
    elif not notes:
        notes = [_Note("not_accepted", _REFUSED if file.correction else _NOT_ASKED_FOR)]
    outcome: FileOutcome = "accepted" if is_accepted else "received"
    if any(note.outcome == "not_accepted" for note in notes):
        outcome = "partly_accepted" if is_accepted else "not_accepted"
    texts = tuple(dict.fromkeys(note.text for note in notes))
    return FileFeedback(outcome=outcome, notes=texts, private=private)


def _on_document(
    document: FoundDocument, holdings: Sequence[Holding], private: bool
) -> Iterator[_Note]:
    """Nothing for one that the case has no use for."""
    if document.refusal:
        yield _Note("not_accepted", sentence(document.refusal))
    elif document.verdict == "doubtful":
        yield _Note("received", _SET_ASIDE["doubtful"])
    for holding in holdings:
        name, ruling = holding.requirement.name, holding.ruling
        if ruling and any(each.document is document for each in holding.refused):
            yield _Note("not_accepted", sentence(one_line(ruling.message or _REFUSED)))
        for fault in (fault for each, fault in holding.faults if each.document is document):
            if fault is None or (ruling and ruling.kind == "accept"):
                yield _Note("accepted", f"Accepted as: {name}.")
            else:
                yield _Note("not_accepted", f"{name}: {_faulted(fault, private)}")
        is_wanted = any(each.document is document for each in holding.sightings)
        if is_wanted and document.verdict in ("blank", "mention", "misfiled"):
            yield _Note("not_accepted", f"{name}: {_SET_ASIDE[document.verdict]}")


def _faulted(fault: Fault, private: bool) -> str:
    if private:
        return f"It {_WITHOUT_VALUES[fault.kind]}."
    return f"It {fault.text}. {fault.remedy}".strip()


def still_needed(
    claim: Claim, policy: PolicyVersion, holdings: Mapping[str, Holding], private: Collection[str]
) -> Iterator[Needed]:
    """Also what a doubtful file may hold: the customer can settle that faster than a handler."""
    undoubted = {code: replace(each, in_doubt=False) for code, each in holdings.items()}
    items = build_checklist(claim, policy, undoubted)
    for item, holding in zip(items, (holdings[code] for code in policy.documents), strict=True):
        is_lacking = item.state in ("missing", "undetermined") or (
            item.state == "conflicting" and holding.assessment.outcome == "other_incident"
        )
        if is_lacking and holding.requirement.applies(claim):
            is_open = not any(each.file.sha256 in private for each in holding.sightings)
            yield Needed(name=item.name, request=item.request if is_open else None)
