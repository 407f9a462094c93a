"""What the upload page says of a file. Like a letter, it has only fixed words, dates, the names of
requirements, and what a handler wrote for the customer."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from casewright_claims.logic import phrases
from casewright_claims.logic.checklist import DocumentStatus, build_checklist, requests_of
from casewright_claims.logic.wording import Wording
from casewright_claims.types.files import FoundDocument, ListedFile
from casewright_claims.types.policy import PolicyVersion
from casewright_claims.types.text import one_line, sentence
from casewright_contracts.feedback import FileFeedback, FileOutcome, Needed
from casewright_contracts.languages import Words
from casewright_documents.checks import Fault
from casewright_documents.reasons import IT_HAS_FAULT


class _Note(NamedTuple):
    outcome: FileOutcome
    text: Words


def on_file(
    file: ListedFile,
    statuses: Sequence[DocumentStatus] | None,
    wording: Wording,
    *,
    unreadable: bool,
    private: bool,
) -> FileFeedback:
    """`statuses` are of the documents that the case may need, or None if no policy says which."""
    notes = [
        note
        for document in file.documents
        for note in _on_document(document, statuses or (), wording, private)
    ]
    is_accepted = any(note.outcome == "accepted" for note in notes)
    if unreadable and not file.correction and not any(each.counts for each in file.documents):
        is_locked = any("password" in problem.casefold() for problem in file.problems)
        notes = [_Note("not_accepted", phrases.LOCKED if is_locked else phrases.UNREADABLE)]
        # It may be a photo that was asked for, or in a language that only a person can read.
        if file.doubts and not is_locked:
            notes.append(_Note("received", phrases.FOR_A_PERSON))
    elif file.problems and not file.correction:
        notes.append(_Note("not_accepted", phrases.PARTLY_READ))
    elif not notes and statuses is None:
        notes = [_Note("received", phrases.FOR_A_PERSON)]
    elif not notes:
        why = phrases.REFUSED if file.correction else phrases.NOT_ASKED_FOR
        notes = [_Note("not_accepted", why)]
    outcome: FileOutcome = "accepted" if is_accepted else "received"
    if any(note.outcome == "not_accepted" for note in notes):
        outcome = "partly_accepted" if is_accepted else "not_accepted"
    texts = tuple(dict.fromkeys(note.text[wording.language] for note in notes))
    return FileFeedback(outcome=outcome, notes=texts, private=private)


def _on_document(
    document: FoundDocument, statuses: Sequence[DocumentStatus], wording: Wording, private: bool
) -> Iterator[_Note]:
    """Nothing for one that the case has no use for."""
    if document.refusal:
        yield _Note("not_accepted", Words.same(sentence(document.refusal)))
    elif document.verdict == "doubtful":
        yield _Note("received", phrases.SET_ASIDE["doubtful"])
    for status in statuses:
        name, ruling = wording.name(status.requirement), status.ruling
        if ruling and any(each.document is document for each in status.refused):
            message = one_line(ruling.message or "")
            yield _Note(
                "not_accepted", Words.same(sentence(message)) if message else phrases.REFUSED
            )
        for fault in (fault for each, fault in status.faults if each.document is document):
            if fault is None or (ruling and ruling.kind == "accept"):
                yield _Note("accepted", phrases.ACCEPTED_AS.fill(name=name))
            else:
                note = _faulted(fault, private)
                yield _Note("not_accepted", phrases.ABOUT.fill(name=name, note=note))
        is_wanted = any(each.document is document for each in status.sightings)
        if is_wanted and document.verdict in ("blank", "mention", "misfiled"):
            note = phrases.SET_ASIDE[document.verdict]
            yield _Note("not_accepted", phrases.ABOUT.fill(name=name, note=note))


def _faulted(fault: Fault, private: bool) -> Words:
    if private:
        return IT_HAS_FAULT.fill(fault=phrases.WITHOUT_VALUES[fault.kind])
    return Words.join([IT_HAS_FAULT.fill(fault=fault.text), fault.remedy])


def still_needed(
    wording: Wording,
    policy: PolicyVersion,
    statuses: Mapping[str, DocumentStatus],
    private: Collection[str],
) -> Iterator[Needed]:
    """Also what a doubtful file may hold: the customer can settle that faster than a handler."""
    undoubted = {code: replace(each, in_doubt=False) for code, each in statuses.items()}
    claim = wording.claim
    items = build_checklist(claim, policy, undoubted)
    requests = {
        code: said[wording.language] for code, said in requests_of(items, undoubted).items()
    }
    for item, status in zip(items, (statuses[code] for code in policy.documents), strict=True):
        is_lacking = item.state in ("missing", "undetermined") or (
            item.state == "conflicting" and status.assessment.outcome == "other_incident"
        )
        if is_lacking and status.requirement.applies(claim):
            is_open = not any(each.file.sha256 in private for each in status.sightings)
            yield Needed(
                name=wording.name(item), request=requests.get(item.code) if is_open else None
            )
