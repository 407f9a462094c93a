"""Reading tickets from a table or from mail files."""

from dataclasses import replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import PurePosixPath

from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.mail import NewMail
from casewright_contracts.values import ID_LENGTH_MAX, Json, clean_text
from casewright_intake.columns import Column
from casewright_intake.documents.collector import Unreadable
from casewright_intake.documents.mail import read_message
from casewright_intake.faults import Faults
from casewright_intake.mail.envelopes import read_envelope
from casewright_intake.mail.replies import split_reply
from casewright_intake.tables import read_table
from casewright_intake.text import quoted
from casewright_support.tools.importer.addresses import bare_address
from casewright_support.tools.importer.settings import Settings
from casewright_support.types.ticket import Ticket

SUBJECT_LENGTH_MAX = 300
BODY_LENGTH_MAX = 8000
QUOTED_LENGTH_MAX = 4000
MARKUP_LENGTH_MAX = 1_000_000

_ID = Column("ticket_id", "id", filled=True, key=True, hints=("id", "ticket", "ticket number"))
_WORDS = (
    Column("subject", hints=("title",)),
    Column("body", required=True, long=True, hints=("message", "description", "text", "content")),
)
_FOR_ORDERS = (
    Column("from_email", hints=("from", "email", "sender", "requester email", "customer email")),
    Column("received_at", "timestamp", hints=("created at", "created", "date", "received")),
)


def read_tickets(name: str, content: bytes, settings: Settings, has_orders: bool) -> list[Ticket]:
    """`tickets.csv` has the columns `ticket_id`, `from_email`, `received_at`, `subject` and `body`.

    Without orders, `ticket_id` and `body` are enough.
    """
    columns = (_ID, *(replace(each, required=has_orders) for each in _FOR_ORDERS), *_WORDS)
    faults = Faults(name)
    by_id: dict[str, tuple[Ticket, int]] = {}
    for row in read_table(name, content, columns, settings.layout_of(*columns)):
        ticket = new_ticket(
            row.text("ticket_id") or "",
            row.text("from_email"),
            row.timestamp("received_at"),
            row.text("subject") or "",
            row.text("body") or "",
        )
        first, line = by_id.setdefault(ticket.ticket_id, (ticket, row.line))
        if len(ticket.ticket_id) > ID_LENGTH_MAX:
            faults.add(row.line, f"an id has at most {ID_LENGTH_MAX} characters.", "ticket_id")
        elif first != ticket:
            message = f"{quoted(ticket.ticket_id)} is also on line {line}. Keep one of the rows."
            faults.add(row.line, message, "ticket_id")
    faults.raise_any()
    return [ticket for ticket, _ in by_id.values()]


def read_mail(path: str, content: bytes) -> Ticket:
    """Each `.eml` file in `tickets/` or at the top is one ticket. Its attachments are not read.

    The file's name is the id, and the `Date` header the time. A mail that cannot be read is an
    empty ticket. One with the headers of an automatic reply or a bounce needs no reply, whatever it
    says.
    """
    ticket_id = PurePosixPath(path).stem
    if len(ticket_id) > ID_LENGTH_MAX or not ticket_id.isprintable():
        message = f"the name is the ticket's id: use at most {ID_LENGTH_MAX} plain characters."
        raise BadInput(Problem(file=path, message=message))
    try:
        headers, body = read_message(content)
    except (Unreadable, RecursionError):
        return Ticket(ticket_id=ticket_id)
    at, envelope = _sent_at(headers["Date"]), read_envelope(content)
    ticket = new_ticket(ticket_id, headers["From"], at, headers["Subject"], body)
    automatic = envelope.kind in ("automatic_reply", "bounce")
    return _answered_at(ticket, envelope.reply_to).model_copy(update={"automatic": automatic})


def ticket_from_mail(ticket_id: str, mail: NewMail) -> Json:
    """It counts from when it came: a sender can give any date, and so make an order late."""
    ticket = new_ticket(ticket_id, mail.sender, mail.received_at, mail.subject, mail.text)
    return _answered_at(ticket, mail.reply_to).model_dump(mode="json")


def _answered_at(ticket: Ticket, reply_to: str | None) -> Ticket:
    """A `Reply-To` counts as the ticket's sender, and gives the ticket a caution.

    It gets the reply, and only its own orders are looked up, so the reply tells a stranger nothing.
    """
    address = bare_address(reply_to)
    if address in (None, ticket.from_email):
        return ticket
    sent_by = ticket.from_email or "no valid address"
    return ticket.model_copy(update={"from_email": address, "sent_by": sent_by})


def _sent_at(header: str) -> datetime | None:
    try:
        at = parsedate_to_datetime(header)
        return at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def new_ticket(
    ticket_id: str, sender: str | None, at: datetime | None, subject: str, text: str
) -> Ticket:
    """A ticket's HTML becomes text. Its sender is compared without letter case or display name.

    Quoted threads and signatures do not affect the matter. An order's id there counts only if the
    subject and the sender's own words have none.

    A body is cut at 8,000 characters, with a warning at import and a note in the explanation. Its
    last 2,000 characters are still searched for an id.
    """
    parsed = _start(text, MARKUP_LENGTH_MAX)
    body, signature, thread = split_reply(clean_text(parsed))
    trailing = f"{signature}\n{thread}".strip()
    kept = _start(body, BODY_LENGTH_MAX)
    # The end of a long message often says which order it is about.
    ending = _start(body[len(kept) :][::-1], QUOTED_LENGTH_MAX // 2)[::-1]
    return Ticket(
        ticket_id=ticket_id,
        from_email=bare_address(sender and clean_text(sender)),
        received_at=at and at.astimezone(UTC),
        subject=" ".join(clean_text(subject).split())[:SUBJECT_LENGTH_MAX],
        body=kept,
        quoted=_start(f"{ending}\n{trailing}".strip(), QUOTED_LENGTH_MAX),
        characters_cut=len(text) - len(parsed) + len(body) - len(kept),
    )


def _start(text: str, length: int) -> str:
    """It ends between words, because half an order's id may be another order's."""
    if len(text) <= length:
        return text
    start = text[:length]
    return start[: max(start.rfind(" "), start.rfind("\n"), length - ID_LENGTH_MAX)]
