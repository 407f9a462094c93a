"""All that can happen to a run: another service's message, or one of these."""

from dataclasses import dataclass
from typing import Literal

from casewright_contracts.messages import (
    ApprovalDecided,
    CaseChanged,
    EffectDelayed,
    EffectFinished,
    FilesRead,
    LetterBounced,
    PlanFailed,
    PlanForgotten,
    PlanProposed,
    RecordsChanged,
    ToolObserved,
)
from casewright_contracts.values import Json


@dataclass(frozen=True)
class Requested:
    """The first event of every run."""


@dataclass(frozen=True)
class Admitted:
    """There is room for the run to work."""


@dataclass(frozen=True)
class TimerFired:
    """The run's `wake_at` has come."""


@dataclass(frozen=True)
class Cancelled:
    by: str


@dataclass(frozen=True)
class Resumed:
    by: str
    budgets: Json
    """The budgets to raise, with their new totals."""


@dataclass(frozen=True)
class Settled:
    """A person has found out what became of an `unknown` effect."""

    by: str
    outcome: Literal["delivered", "failed"]
    approval_id: str | None


@dataclass(frozen=True)
class Edited:
    """A reviewer has changed the words of a mail that waits."""

    by: str
    approval_id: str
    digest: str
    subject: str
    body: str


@dataclass(frozen=True)
class PutForward:
    """A person wants a finished draft sent, after approval."""

    by: str


@dataclass(frozen=True)
class DealtWith:
    """A person has done what an escalated run needed."""

    by: str
    note: str


StepAnswer = PlanProposed | PlanFailed | ToolObserved
PersonsRequest = Cancelled | Resumed | Settled | Edited | PutForward | DealtWith
RunEvent = (
    Requested
    | Admitted
    | TimerFired
    | PlanForgotten
    | PersonsRequest
    | CaseChanged
    | FilesRead
    | RecordsChanged
    | ApprovalDecided
    | EffectFinished
    | EffectDelayed
    | LetterBounced
)
Event = StepAnswer | RunEvent
