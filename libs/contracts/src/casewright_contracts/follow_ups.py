"""How a case stands between its runs."""

from datetime import date, datetime
from typing import Literal, Self

from pydantic import Field, model_validator

from casewright_contracts.contract import Mode
from casewright_contracts.languages import ENGLISH, Language
from casewright_contracts.runs import Draft, Status
from casewright_contracts.schedules import Schedule
from casewright_contracts.values import Frozen

State = Literal[
    "new",
    "investigating",
    "waiting_for_approval",
    "waiting_for_customer",
    "needs_person",
    "complete",
    "closed",
]


class Request(Frozen):
    """What a letter asks for, whatever its words."""

    wanted: tuple[str, ...] = Field(description="A key for each thing, with what is wrong with it.")
    received: tuple[str, ...] = Field(default=(), description="A key for each that has come.")

    def repeats(self, earlier: "Request") -> bool:
        """Once something has come, a letter for the rest is news."""
        more_has_come = set(self.received) - set(earlier.received)
        return set(self.wanted) == set(earlier.wanted) or (
            set(self.wanted) < set(earlier.wanted) and not more_has_come
        )


class FollowUp(Frozen):
    """What a pack says is to follow a conclusion."""

    finished: bool = Field(description="Nothing is left to chase, and no deadline holds.")
    """Nothing is left to wait for, and no deadline holds."""
    awaited: tuple[str, ...] = Field(default=(), description="In a letter's words.")
    """What is missing, in a letter's words."""
    request: Request | None = Field(
        default=None,
        exclude_if=lambda request: request is None,
        description="With it, a letter in other words is still the same letter.",
    )
    """A key for each thing wanted and each received, so that a letter in other words is still a
    repeat. Without it, `awaited` says what a letter asks for."""
    closed: bool = Field(
        default=False, exclude_if=lambda closed: not closed, description="And not complete."
    )
    """The case is finished without being complete."""
    invites_uploads: bool = Field(default=False, description="Its mail gets an upload link.")
    language: Language = Field(
        default=ENGLISH, exclude_if=lambda given: given == ENGLISH, description="Of its mail."
    )
    """That of the link's paragraph and of the upload page: `en`, `de`, `fr` or `es`."""
    schedule: Schedule | None = None
    """When to remind, to escalate and to be finished, as read from the desk's records."""
    reminder: Draft | None = Field(
        default=None, exclude=True, description="The mail, as a reminder words it."
    )
    """The mail's subject and body, should this run be a reminder."""


class Triage(Frozen):
    """Whose list a case is on while it needs a person, and how it shows there."""

    team: str
    """The team's name. A case with no conclusion, or of a pack without teams, has an empty one."""
    subject: str | None = Field(default=None, description="In the customer's words.")
    """What it is about, in the customer's words."""
    about: str | None = Field(default=None, description="In a few of the pack's words.")
    """What it is about, in a few of the pack's words."""
    urgent: tuple[str, ...] = Field(default=(), description="Why it goes first, such as `safety`.")
    received_at: datetime | None = Field(default=None, description="Without it, its import counts.")
    """When it came. Without it, the time of its import counts."""
    due: date | None = Field(default=None, description="Its deadline, unless a person sets one.")


class OpenItem(Frozen):
    """Why a case needs a person."""

    reason: str = Field(description="A stable code, most often the `stop_reason` of the run.")
    text: str = Field(description="The same in words, which quote nothing of the case.")
    run_id: str | None = Field(description="Null if it is about a mail.")
    mail_id: str | None = None
    since: datetime
    approval_id: str | None = Field(default=None, description="Of the action that it is about.")
    detail: str | None = Field(default=None, description="What the reviewer or the server said.")


class Standing(Frozen):
    case_id: str
    name: str | None = Field(default=None, description="The customer's.")
    version: int = Field(default=0, description="The highest of the case's that this knows of.")
    state: State
    state_since: datetime
    open_items: tuple[OpenItem, ...] = ()
    triage: Triage | None = Field(default=None, description="By its conclusion and its mail.")
    assignee: str | None = None
    modes: tuple[Mode, ...] = Field(default=(), description="Those that its pack offers.")
    followed: bool = Field(default=False, description="Its pack, not a note, says when it is done.")
    no_contact: bool = Field(default=False, description="By a ruling.")
    takes_letters: bool = Field(default=False, description="A person can write from it.")
    run_id: str | None = Field(description="Its latest run.")
    status: Status | None
    concluded_in: str | None = Field(default=None, description="The run of its latest conclusion.")
    decision: str | None = Field(description="Of its latest conclusion.")
    awaited: tuple[str, ...] = Field(description="What that found missing, in a letter's words.")
    checking: bool = Field(description="It has changed, or a run is at work: `awaited` may be old.")
    reminders_sent: int
    next_reminder_at: datetime | None
    deadline: datetime | None
    deadline_set_by: str | None = Field(default=None, description="Who last set or cleared it.")
    deadline_set_at: datetime | None = None
    overdue: bool


class DeadlineChange(Frozen):
    at: datetime
    by: str
    deadline: datetime | None = Field(description="Null: the desk's default holds again.")
    before: datetime | None = Field(default=None, description="Its own, or the desk's default.")


class DeadlineHistory(Frozen):
    deadline: datetime | None = Field(default=None, description="The one in force.")
    changes: tuple[DeadlineChange, ...] = Field(default=(), description="Oldest first.")


class NewDeadline(Frozen, extra="forbid"):
    """A day, or a number of days from today. With neither, the desk's default holds again."""

    on: date | None = Field(default=None, ge=date(2000, 1, 1), le=date(2999, 12, 31))
    days: int | None = Field(default=None, ge=0, le=3660)
    working_days: bool = False

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.on is not None and self.days is not None:
            raise ValueError("give either `on` or `days`, not both")
        return self
