"""What a pack shows people of a case that is a message, such as a ticket. All of it is text."""

from datetime import datetime

from pydantic import Field

from casewright_contracts.runs import Draft
from casewright_contracts.values import Frozen, Json


class CaseText(Frozen):
    """What the case's sender wrote."""

    sender: str | None = None
    """The address that it came from."""
    received_at: datetime | None = None
    """When it came."""
    subject: str = ""
    """The message's subject."""
    text: str
    """The sender's own words."""
    quoted: str = Field(default="", description="The signature, and the thread below it.")
    reply: Draft | None = Field(default=None, description="What a person's answer starts from.")


class PanelEntry(Frozen):
    title: str
    """Its heading."""
    badge: str | None = None
    """A word beside the heading, such as a status."""
    facts: dict[str, str] = Field(default_factory=dict, description="By their labels.")
    """Values, by their labels."""
    text: str | None = None
    """A passage of plain text."""


class Panel(Frozen):
    title: str
    """Its heading, such as `Order`."""
    entries: tuple[PanelEntry, ...] = ()
    """What it lists."""
    note: str | None = Field(default=None, description="Such as why it is empty.")
    """A remark, such as why it is empty."""


class Panels(Frozen):
    panels: tuple[Panel, ...] = ()


def usual_text(body: Json) -> CaseText | None:
    """Of a case with a `subject` and a `body`, and perhaps a `from_email` and what is `quoted`."""
    names = {"from_email": "sender", "subject": "subject", "body": "text", "quoted": "quoted"}
    said = {ours: body[name] for name, ours in names.items() if isinstance(body.get(name), str)}
    return CaseText.model_validate(said) if said.keys() >= {"subject", "text"} else None
