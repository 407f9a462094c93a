"""Which case a mail belongs to, and whether a person must read it. Pure."""

import re
from collections.abc import Mapping, Sequence

from casewright_contracts.mail import MailReason, ReceivedMail
from casewright_gateway.effects.mail.threads import SentLetter
from casewright_gateway.mail_in.candidates import CandidateCase
from casewright_intake.mail.cover_notes import is_cover_note, typed_into

_REPLY_MARKS = re.compile(r"^(?:\s*(?:\w{2,4}\s?:|\[[^\]]{0,20}\]))+")


def place(
    mail: ReceivedMail, cases: Mapping[str, CandidateCase], thread: str | None, *, forged: bool
) -> ReceivedMail:
    """A mail finds its case in one of two ways.

    1. By thread: it answers one of our letters, or an earlier mail of the same sender. If it also
       names another of that sender's cases, a person decides.
    2. By number: it comes from the case's address, and names that case and no other of the
       sender's. That is not enough if your mail server marks the sender as failing DMARC or SPF.
    """
    # With its `case_id`, or else with the `reason` why it has none.
    said = f"{mail.subject}\n{mail.words}"
    own = [case for case in cases.values() if mail.sender and case.email == mail.sender]
    named = [case.case_id for case in own if case.is_named_in(said)]
    if thread in cases:
        # People answer an old letter to write about a new matter.
        if set(named) <= {thread}:
            return mail.but(case_id=thread, found_by="thread")
        return mail.but(reason="several_cases")
    named = named or [case.case_id for case in own if case.is_named_in(mail.quoted)]
    if len(named) == 1 and not forged:
        return mail.but(case_id=named[0], found_by="number")
    reason: MailReason = "no_case_named"
    if forged:
        reason = "sender_not_verified"
    elif named:
        reason = "several_cases"
    elif any(case.is_named_in(said) for case in cases.values()):
        reason = "unknown_sender"
    return mail.but(reason=reason)


def need_of_a_person(
    mail: ReceivedMail, case: CandidateCase, *, forged: bool, only_attaches: bool
) -> MailReason | None:
    """A mail's files are added to its case. The case then needs a person if the mail:

    - says more than "attached", or brings no new file;
    - comes from another address, is for a closed case, or cannot be read in full; or
    - is a reply to a ticket.

    An absence note, a receipt, a report of a delay or our own letter is kept, and not answered. A
    bounce makes its letter `failed` and stops the reminders, until a person corrects the address
    and a new letter is drafted.
    """
    brings = any(file.added for file in mail.files)
    if mail.kind == "bounce":
        return None if mail.approval_id else "mail_came_back"
    if mail.kind in ("own", "automatic_reply") and not brings:
        return None
    if mail.problem:
        return "mail_unreadable"
    if mail.found_by == "new_case":
        return None
    if case.closed:
        return "mail_after_close"
    if mail.found_by != "person" and (forged or mail.sender != case.email):
        return "mail_from_another_address"
    return None if brings and only_attaches else "customer_wrote"


def only_attaches(
    mail: ReceivedMail,
    case: CandidateCase,
    documents: Sequence[str],
    letter: SentLetter | None,
    thread: Sequence[str],
) -> bool:
    """`documents` are the names of those that the desk wants, and `thread` the earlier texts."""
    known, subject = [*documents, case.case_id, case.name or ""], mail.subject
    if mail.sender == case.email:
        known.append(mail.sender_name)
    if letter:
        # Its list names them in the reader's language.
        known += (line for line in letter.body.splitlines() if line.startswith("- "))
        subject = subject.replace(letter.subject, "")
        if not is_cover_note(
            typed_into(mail.quoted, [letter.subject, letter.body, *thread]), known
        ):
            return False
    # A mail program makes a subject of the file's name.
    stems = [file.name.rpartition(".")[0] for file in mail.files]
    subject = _REPLY_MARKS.sub("", subject)
    return is_cover_note(mail.words, known) and is_cover_note(subject, [*known, *stems])
