"""Mail that has come in, and what has become of it."""

from datetime import date, datetime
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from casewright_contracts.values import Frozen, Id

BY_MAIL = "mail"
"""Stands where a key's id does, for what a mail has brought about."""

MAIL_HOLD = "casewright.mail_hold"
"""The kind of record that a case has, under its own id, while a mail waits for a person."""

MailId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}$")]

MailKind = Literal["written", "automatic_reply", "machine", "bounce", "own"]
"""A person's; an absence note or a receipt; a list's or a form's; a letter's failure; our own."""

MailState = Literal["unmatched", "open", "filed", "set_aside"]
"""With no case or with one, and waiting for a person or not."""

MailReason = Literal[
    "customer_wrote",
    "mail_from_another_address",
    "mail_unreadable",
    "mail_after_close",
    "mail_came_back",
    "no_case_named",
    "unknown_sender",
    "sender_not_verified",
    "several_cases",
    "sent_by_a_machine",
    "possible_loop",
]


class NewMail(Frozen):
    """What a pack makes a case of."""

    sender: str
    subject: str
    text: str
    """Plain or HTML, with whatever it quotes."""
    received_at: datetime
    reply_to: str | None = None


class Urgency(Frozen):
    """What a mail adds to its case's `Triage`, for as long as it waits for a person."""

    reasons: tuple[str, ...] = Field(min_length=1, description="Such as `safety`.")
    due: date | None = None


class MailFile(Frozen):
    name: str
    sha256: str
    size: int
    logo: bool = Field(default=False, description="A small or a quoted picture. It joins no case.")
    added: bool = Field(default=False, description="The case did not have it before.")


class Suggestion(Frozen):
    case_id: str
    name: str | None
    closed: bool
    because: tuple[Literal["thread", "number", "address", "name"], ...]


class ReceivedMail(Frozen):
    mail_id: str
    received_at: datetime
    kind: MailKind
    state: MailState
    reason: MailReason | None = Field(default=None, description="Why it waits, or has waited.")
    urgency: Urgency | None = None
    case_id: str | None = None
    found_by: Literal["thread", "number", "new_case", "person"] | None = None
    approval_id: str | None = Field(default=None, description="Of the letter that it answers.")
    sender: str | None = None
    sender_name: str = ""
    reply_to: str | None = Field(default=None, description="A person's, as a contact form gives.")
    failed_to: str | None = Field(default=None, description="The address that a bounce reports.")
    subject: str = ""
    words: str = Field(default="", description="The sender's own.")
    quoted: str = ""
    files: tuple[MailFile, ...] = ()
    problem: str | None = Field(default=None, description="Why not all of it could be read.")
    sha256: str = Field(description="Of the whole message.")
    handled_by: str | None = None
    handled_at: datetime | None = None
    note: str | None = None
    withheld: tuple[str, ...] = Field(
        default=(), description="The clearances that the caller lacks to read it."
    )
    may_download: bool = True
    suggestions: tuple[Suggestion, ...] = ()

    def but(self, **changes: object) -> "ReceivedMail":
        return self.model_copy(update=changes)


class MailFiling(Frozen, extra="forbid"):
    """Where a mail belongs."""

    case_id: Id | None = None
    new_case: bool = Field(default=False, description="Make a case of it, such as a ticket.")

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if (self.case_id is None) != self.new_case:
            raise ValueError("give either `case_id` or `new_case`")
        return self


class MailDone(Frozen, extra="forbid", str_strip_whitespace=True):
    note: str = Field(default="", max_length=2000, description="What was done about it.")
    as_file: bool = Field(default=False, description="Add the whole mail to its case's files.")


class MailboxState(Frozen):
    name: str
    checked_at: datetime | None = Field(description="When it last answered.")
    fault: str | None = Field(description="Why it does not answer now, and what to do.")
    left_out: int = Field(description="Old, read mails that it held at first. They were not taken.")


class Mailroom(Frozen):
    mailboxes: tuple[MailboxState, ...]
    unmatched: int
    open: int
    makes_cases: bool = Field(description="The tenant has a desk that makes cases of new mail.")
