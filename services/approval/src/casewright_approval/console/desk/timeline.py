"""A run's ledger, as the lines of its page."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel

from casewright_contracts import narration
from casewright_contracts.values import Json

_TROUBLE = ("refused", "step_failed", "model_failed", "agent_failed", "withheld", "verdict_wrong")


class TimelineEntry(BaseModel):
    seq: int
    at: datetime
    kind: str
    payload: Json | None


@dataclass(frozen=True)
class TimelineLine:
    seq: int
    at: datetime
    kind: str
    text: str
    trouble: bool
    quoting: str | None
    """Words that may quote a file: only for a reader who may see all that the run has read."""


def line(entry: TimelineEntry) -> TimelineLine:
    text = narration.summary(entry.kind, entry.payload)
    quoting = entry.payload["by"]["reason"] if entry.payload and entry.kind == "refused" else None
    return TimelineLine(entry.seq, entry.at, entry.kind, text, entry.kind in _TROUBLE, quoting)


def labels(value: object) -> Iterator[str]:
    """Every clearance that is named anywhere in a payload."""
    if isinstance(value, dict):
        if isinstance(named := value.get("restricted"), list):
            yield from map(str, named)
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from labels(each)
