"""What a system of record is told of its cases. It holds ids and codes, and quotes nothing."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from casewright_contracts.follow_ups import State
from casewright_contracts.values import Frozen


class StateChange(Frozen):
    cursor: str = Field(description="Pass it as `cursor` for the changes that follow this one.")
    tenant_id: str
    """Whose case it is."""
    case_id: str
    """The case that has changed."""
    state: State
    """Its new state."""
    previous_state: State | None = Field(description="Null for a case's first.")
    """The state before. It is null in a case's first change."""
    at: datetime
    """When it changed."""
    version: int = Field(description="The case's.")
    """The case's version."""
    run_id: str | None = Field(description="The run of its latest conclusion.")
    decision: str | None = Field(description="That conclusion's code.")
    reason: str | None = Field(description="Why it needs a person, as a code.")
    removed: bool = Field(description="An import has removed the case.")


class StateChangedEvent(Frozen):
    type: Literal["case.state_changed"] = "case.state_changed"
    timestamp: datetime
    data: StateChange


class StateWebhook(Frozen):
    url: str | None = Field(description="Null: the tenant has none.")
    secret: str | None = Field(default=None, repr=False, description="It signs the calls.")
    waiting: int = Field(default=0, description="Changes that it has yet to take.")
    fault: str | None = Field(default=None, description="Why the last attempt failed, if it did.")
    failing_since: datetime | None = None
