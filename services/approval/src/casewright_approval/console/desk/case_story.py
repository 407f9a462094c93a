"""What has happened to a case, as one list: letters, mail, files, rulings and runs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from casewright_approval.console.desk import reasons
from casewright_approval.console.views import outcomes
from casewright_approval.console.views.outcomes import OutcomeView
from casewright_approval.service_clients import segment
from casewright_contracts.approvals import ApprovalItem
from casewright_contracts.case_files import CaseFiles
from casewright_contracts.effects import MAIL
from casewright_contracts.mail import ReceivedMail
from casewright_contracts.narration import in_words
from casewright_contracts.rulings import CaseRulings, Ruling
from casewright_contracts.runs import FOLLOWS_EFFECT, OWN_ACTION, OWN_LETTER, Run


@dataclass(frozen=True)
class Event:
    at: datetime
    title: str
    by: str | None = None
    link: str | None = None
    outcome: OutcomeView | None = None
    note: str | None = None
    is_minor: bool = False
    undoable: int | None = None
    """The number of a ruling that stands."""


def told(
    runs: Sequence[Run],
    approvals: Sequence[ApprovalItem],
    of_approved: Mapping[str, OutcomeView],
    files: CaseFiles,
    rulings: CaseRulings,
    mail: Sequence[ReceivedMail],
) -> list[Event]:
    """Newest first."""
    events = [
        *(event for run in runs for event in _of_run(run)),
        *(_of_action(a, of_approved.get(a.approval_id)) for a in approvals if not a.replaced_by),
        *_of_files(files),
        *(event for each in mail for event in _of_mail(each)),
        *(_of_ruling(each, rulings) for each in rulings.rulings),
    ]
    return sorted(events, key=lambda each: each.at, reverse=True)


def _of_run(run: Run) -> Iterator[Event]:
    link = f"/console/runs/{segment(run.run_id)}"
    if run.settlement:
        said = run.settlement
        yield Event(said.at, "Dealt with", said.by, note=said.note)
    if run.result and run.result.decision.code in (OWN_LETTER, OWN_ACTION, FOLLOWS_EFFECT):
        return
    found = in_words(run.result.decision.code) if run.result else reasons.reason(run)
    yield Event(
        run.created_at, f"Checked: {found[:1].lower()}{found[1:]}", link=link, is_minor=True
    )


def _of_action(item: ApprovalItem, approved: OutcomeView | None) -> Event:
    action = item.action
    is_letter = action.get("channel") == MAIL
    title = (
        f"Letter: {action['arguments']['subject']}"
        if is_letter
        else in_words(action.get("type", "action"))
    )
    outcome = approved or outcomes.of_unapproved(item)
    edited = f"Edited by {item.edited_by.removeprefix('reviewer:')}." if item.edited_by else None
    return Event(
        at=item.decided_at or item.requested_at,
        title=title,
        by=item.reviewer,
        link=f"/console/approvals/{segment(item.approval_id)}",
        outcome=outcome,
        note=" ".join(filter(None, [edited, outcome.cause])) or None,
    )


def _of_files(files: CaseFiles) -> Iterator[Event]:
    for file in files.files:
        if came := files.arrivals.get(file.sha256):
            yield Event(came.at, f"File: {file.name}", came.by)
        if made := file.correction:
            did = "Confirmed" if made.documents else "Corrected"
            yield Event(made.at, f"{did} what {file.name} holds", made.by, note=made.reason)


def _of_mail(mail: ReceivedMail) -> Iterator[Event]:
    link = f"/console/mail/{mail.mail_id}"
    what = {"automatic_reply": "Automatic reply", "bounce": "Came back"}.get(mail.kind, "Mail")
    subject = "restricted" if mail.withheld else mail.subject or "no subject"
    is_minor = mail.kind in ("automatic_reply", "own")
    yield Event(mail.received_at, f"{what}: {subject}", mail.sender, link, is_minor=is_minor)
    if mail.handled_at:
        did = "Filed a mail" if mail.state == "open" or not mail.reason else "Dealt with a mail"
        yield Event(mail.handled_at, did, mail.handled_by, link, note=mail.note)


def _of_ruling(ruling: Ruling, every: CaseRulings) -> Event:
    stands = ruling.number in every.in_force
    return Event(
        ruling.at,
        _ruled(ruling, every),
        ruling.by,
        note=ruling.reason,
        undoable=ruling.number if stands and ruling.kind != "ask_again" else None,
    )


def _ruled(ruling: Ruling, every: CaseRulings) -> str:
    document = every.choices.documents.get(ruling.document or "", ruling.document)
    field = next((each for each in every.choices.fields if each.name == ruling.field), None)
    value = field.options.get(ruling.value or "", ruling.value) if field else ruling.value
    if ruling.undoes:
        return f"Undone: {_ruled(every.rulings[ruling.undoes - 1], every)}"
    return {
        "close": f"Closed as a duplicate of {ruling.other_case}" if ruling.other_case else "Closed",
        "reopen": "Reopened",
        "do_not_contact": "The customer is not to be contacted",
        "ask_again": "The customer is to be asked again",
        "not_duplicate": f"Not a duplicate of {', '.join(ruling.then.get('cases', ()))}",
        "accept": f"Accepted: {document}",
        "refuse": f"Refused: {document}",
        "waive": f"Waived: {document}",
        "set_field": f"{field.label if field else ruling.field} set to {value}",
    }[ruling.kind]
